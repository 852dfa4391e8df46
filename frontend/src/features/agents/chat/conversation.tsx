import clsx from "clsx";
import { MessagesSquare } from "lucide-react";
import type { ReactNode } from "react";
import { Empty } from "@/components/ui/states";
import { dollars } from "@/lib/format";
import type { Chat, Message } from "./use-chat";

function noteOf(answer: NonNullable<Chat["answer"]>) {
  const parts = [
    answer.model,
    `cost ${dollars(answer.usage.cost_usd)}`,
    answer.cut_off && "cut off at the token cap",
    ...answer.refused_parameters.map((name) => `${name} not sent as asked`),
    answer.refusal && `refused: ${answer.refusal}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

/** The children stand where a reply has not come. */
export function Conversation({ chat, children }: { chat: Chat | undefined; children: ReactNode }) {
  return (
    <div role="log" aria-label="Conversation" className="flex min-h-44 flex-col gap-3">
      {chat ? (
        <>
          {[...chat.messages.entries()].map(([position, message]) => (
            <Line key={position} name={chat.player.name} message={message} />
          ))}
          {chat.answer ? (
            <Line
              name={chat.player.name}
              message={{ role: "assistant", content: chat.answer.reply.trim() }}
              note={noteOf(chat.answer)}
            />
          ) : (
            children
          )}
        </>
      ) : (
        <Empty title="Nothing said yet" icon={MessagesSquare}>
          Ask, for instance, what it would do after being betrayed twice.
        </Empty>
      )}
    </div>
  );
}

function Line({ name, message: { role, content }, note }: { name: string; message: Message; note?: string }) {
  return (
    <div className={clsx("wrap-anywhere max-w-[85%]", role === "user" ? "self-end" : "self-start")}>
      <p
        className={clsx(
          "whitespace-pre-wrap rounded-xl px-3 py-2 leading-relaxed",
          role === "user" ? "bg-accent-soft" : "bg-sunken",
        )}
      >
        <span className="sr-only">{role === "user" ? "You" : name}: </span>
        {content || <i className="text-muted">The reply held no text.</i>}
      </p>
      {note && <p className="mt-1 px-3 text-muted text-xs">{note}</p>}
    </div>
  );
}
