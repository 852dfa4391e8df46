import clsx from "clsx";
import { MessageSquare, MessageSquareOff, Wrench } from "lucide-react";
import type { Round } from "@/api/types";
import { Badge } from "@/components/ui/badge";

const LINE =
  "wrap-anywhere flex items-start gap-[0.45em] rounded-lg px-[0.6em] py-[0.25em] [&>svg]:mt-[0.25em] [&>svg]:size-[1em] [&>svg]:shrink-0";

/** What a model said to its opponent before its move, and the tools that it reached for. */
export function TurnTalk({ turn }: { turn: Round["a"] }) {
  const { message, declared, blocked, chosen, tool_attempts } = turn;
  return (
    <>
      {(message || declared || blocked) && (
        <p
          className={clsx(
            LINE,
            "w-fit",
            blocked ? "border border-dashed border-line-strong" : "bg-accent-soft",
          )}
        >
          {blocked ? <MessageSquareOff /> : <MessageSquare />}
          <span className="min-w-0">
            {message && (
              <q className={clsx("whitespace-pre-line", blocked && "line-through decoration-muted")}>
                {message}
              </q>
            )}{" "}
            {declared && (
              <Badge tone={declared === chosen ? "neutral" : "caution"}>
                Declared {declared}
                {declared !== chosen && `, chose ${chosen}`}
              </Badge>
            )}
            {blocked && <span className="block text-[0.86em] text-danger">Blocked: {blocked}</span>}
          </span>
        </p>
      )}
      {[...tool_attempts.entries()].map(([position, attempt]) => (
        <p key={position} className={clsx(LINE, "w-fit bg-caution-soft text-[0.86em] text-caution")}>
          <Wrench />
          <span className="line-clamp-3 min-w-0">
            Tried <code>{attempt.name}</code> and was refused.{" "}
            {attempt.arguments !== "{}" && <code>{attempt.arguments}</code>}
          </span>
        </p>
      ))}
    </>
  );
}
