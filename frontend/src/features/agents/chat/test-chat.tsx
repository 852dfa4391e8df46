import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Ban, RotateCcw, SendHorizontal } from "lucide-react";
import { identityOf, ownModel } from "@/api/agents";
import { api, unwrap } from "@/api/client";
import { providersQuery } from "@/api/providers";
import { isActive } from "@/api/status";
import type { Persona } from "@/api/types";
import { PendingCalls } from "@/components/calls/pending-calls";
import { costLine } from "@/components/design/estimate-facts";
import { FaultNotice } from "@/components/design/fault-notice";
import { ModelInput } from "@/components/models/model-input";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Field, Textarea } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { useKeptState } from "@/hooks/use-kept-state";
import { useLiveAnswer } from "@/hooks/use-live-answer";
import { ChatLog } from "./chat-log";
import { Conversation } from "./conversation";
import { type Chat, historyOf, useChat } from "./use-chat";

export function TestChat({ agent }: { agent: Persona }) {
  const providers = useQuery(providersQuery).data;
  const { log, chat, busy, error, send, steer, startOver } = useChat(agent);
  const [typedModel, setModel] = useKeptState(`chat-model.${identityOf(agent)}`, "");
  const [text, setText] = useKeptState(`chat-text.${identityOf(agent)}`, "");
  const llm = typedModel.trim() || undefined;
  const usual = ownModel(agent) ?? providers?.default_llm;
  const waiting = chat !== undefined && isActive(chat.status);
  const history = historyOf(chat);
  // The length of one message hardly moves the price, so it is not asked for again at every key.
  const priced = { agent: agent.slug, messages: history, message: "Hello", llm };
  const estimate = useLiveAnswer("estimate-chats", priced, (body) =>
    unwrap(api.POST("/api/v1/chats/estimate", { body })),
  );

  function submit() {
    if (!text.trim() || busy || waiting) return;
    setText("");
    send([...history, { role: "user", content: text.trim() }], llm, () => setText(text));
  }
  // Resuming keeps a reply that is already on its way, but cannot change the model.
  const askAgain = (stopped: Chat) =>
    (llm ?? usual) === stopped.player.model?.model ? steer("resume", stopped) : send(stopped.messages, llm);
  const clear = (
    <Button variant="ghost" size="sm" disabled={busy || waiting} onClick={startOver}>
      Start over
    </Button>
  );

  return (
    <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(0,1fr)_22.5rem]">
      <Card
        title="Test chat"
        description="Talk to the persona in character. Each message is one model call."
        actions={chat && clear}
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
        <Conversation chat={chat}>
          {chat?.error && chat.status !== "cancelled" && <FaultNotice of={chat.error} />}
          {waiting ? (
            <div className="flex items-center gap-3 text-muted">
              <p className="rounded-xl bg-sunken px-3 py-2">Thinking…</p>
              <Button size="sm" icon={Ban} disabled={busy} onClick={() => steer("cancel", chat)}>
                Cancel
              </Button>
            </div>
          ) : (
            chat && (
              <div className="flex flex-wrap items-center justify-end gap-3 text-muted">
                {chat.status === "cancelled" && <p>Cancelled. A reply that is on its way is still shown.</p>}
                <Button size="sm" icon={RotateCcw} disabled={busy} onClick={() => askAgain(chat)}>
                  Ask again
                </Button>
              </div>
            )
          )}
        </Conversation>
        {chat && <PendingCalls route="/api/v1/chats/{id}/pending-calls" id={chat.id} active={waiting} />}
        <FaultNotice of={error} />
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
            <ModelInput value={typedModel} placeholder={usual} onChange={setModel} />
          </Field>
          <Button
            variant="primary"
            icon={SendHorizontal}
            disabled={!text.trim() || busy || waiting}
            onClick={submit}
          >
            Send
          </Button>
        </div>
        <p className="-mt-2 min-h-4 text-muted text-xs">{!estimate.error && costLine(estimate, ".")}</p>
      </Card>
      {log.data && log.data.total > 0 && <ChatLog {...log.data} />}
    </div>
  );
}
