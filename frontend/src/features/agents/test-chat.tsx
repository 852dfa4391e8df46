import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import clsx from "clsx";
import { MessagesSquare, SendHorizontal } from "lucide-react";
import { useState } from "react";
import { ownModel } from "@/api/agents";
import { api, unwrap } from "@/api/client";
import { providersQuery } from "@/api/providers";
import type { Agent } from "@/api/types";
import { ModelInput } from "@/components/game/model-input";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Field, Textarea } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Empty } from "@/components/ui/states";
import { useKeptState } from "@/hooks/use-kept-state";
import { dollars } from "@/lib/format";

type Line = { role: "user" | "assistant"; content: string; note?: string };

export function TestChat({ agent }: { agent: Agent }) {
  const providers = useQuery(providersQuery).data;
  const [lines, setLines] = useKeptState<Line[]>(`chat.${agent.slug}`, []);
  const [llm, setLlm] = useKeptState("chat-model", "");
  const [text, setText] = useState("");

  const send = useMutation({
    async mutationFn(content: string) {
      const asked: Line[] = [...lines, { role: "user", content }];
      const messages = asked.filter((line) => line.content).map(({ role, content }) => ({ role, content }));
      const answer = await unwrap(
        api.POST("/api/v1/agents/{slug}/chat", {
          params: { path: { slug: agent.slug } },
          body: { messages, llm: llm.trim() || undefined },
        }),
      );
      const note = [
        answer.model,
        `cost ${dollars(answer.usage.cost_usd)}`,
        answer.cut_off && "cut off at the token cap",
        ...answer.refused_parameters.map((name) => `sent without ${name}`),
        answer.refusal && `refused: ${answer.refusal}`,
      ];
      setLines([
        ...asked,
        { role: "assistant", content: answer.reply.trim(), note: note.filter(Boolean).join(" · ") },
      ]);
    },
    onMutate: () => setText(""),
    onError: (_error, content) => setText((typed) => typed || content),
    meta: { inline: true },
  });
  const submit = () => text.trim() && !send.isPending && send.mutate(text.trim());
  const shown: Line[] = send.isPending
    ? [
        ...lines,
        { role: "user", content: send.variables },
        { role: "assistant", content: "…", note: "Thinking" },
      ]
    : lines;
  const clear = (
    <Button variant="ghost" size="sm" disabled={send.isPending} onClick={() => setLines([])}>
      Start over
    </Button>
  );

  return (
    <Card
      title="Test chat"
      description="Talk to the persona in character. Each message is one model call."
      actions={lines.length > 0 && clear}
      className="max-w-3xl"
    >
      {providers?.default_ready === false && !ownModel(agent) && !llm && (
        <Notice>
          A chat cannot be simulated, and the default model is not set up. Name another below, or{" "}
          <Link to="/" className="link">
            add a provider
          </Link>
          .
        </Notice>
      )}
      <div role="log" aria-label="Conversation" className="flex min-h-44 flex-col gap-3">
        {shown.length === 0 && (
          <Empty title="Nothing said yet" icon={MessagesSquare}>
            Ask, for instance, what it would do after being betrayed twice.
          </Empty>
        )}
        {[...shown.entries()].map(([position, { role, content, note }]) => (
          <div
            key={position}
            className={clsx("wrap-anywhere max-w-[85%]", role === "user" ? "self-end" : "self-start")}
          >
            <p
              className={clsx(
                "whitespace-pre-wrap rounded-xl px-3 py-2 leading-relaxed",
                role === "user" ? "bg-accent-soft" : "bg-sunken",
              )}
            >
              <span className="sr-only">{role === "user" ? "You" : agent.name}: </span>
              {content || <i className="text-muted">The reply held no text.</i>}
            </p>
            {note && <p className="mt-1 px-3 text-muted text-xs">{note}</p>}
          </div>
        ))}
      </div>
      {send.error && <Notice tone="danger">{send.error.message}</Notice>}
      <Field label="Message">
        <Textarea
          rows={2}
          value={text}
          onChange={({ target }) => setText(target.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            submit();
          }}
        />
      </Field>
      <div className="flex items-end justify-between gap-3">
        <Field label="Model" className="w-72">
          <ModelInput value={llm} placeholder={ownModel(agent) ?? providers?.default_llm} onChange={setLlm} />
        </Field>
        <Button
          variant="primary"
          icon={SendHorizontal}
          disabled={!text.trim()}
          busy={send.isPending}
          onClick={submit}
        >
          Send
        </Button>
      </div>
    </Card>
  );
}
