import type { Call } from "@/api/types";
import { MoveChip } from "@/components/moves/move-chip";
import { Badge } from "@/components/ui/badge";
import { Disclosure } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import { TextBlock } from "@/components/ui/text-block";
import { dollars, fixed, number, words } from "@/lib/format";

const ROLES: Record<string, string> = {
  system: "System prompt",
  user: "Prompt",
  assistant: "Earlier reply",
  tool: "Tool’s answer",
};

const asText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));

/** The messages of a request in either provider’s format, and the rest of it. */
function splitRequest({ system, messages, ...parameters }: Call["request"]) {
  const sent: Record<string, unknown>[] = Array.isArray(messages) ? messages : [];
  const all = system ? [{ role: "system", content: system }, ...sent] : sent;
  return {
    messages: all.map(({ role, ...rest }, position) => ({
      position,
      label: ROLES[String(role)] ?? words(String(role)),
      text: asText(Object.keys(rest).join() === "content" ? rest.content : rest),
    })),
    parameters,
  };
}

type Props = { call: Call; folded?: boolean };

/** One call to a model or a remote agent: what came back, how it was read, and exactly what was sent. */
export function CallView({ call, folded }: Props) {
  const { reply, reading, usage } = call;
  const remote = call.provider.startsWith("agent:");
  const billed = reply && !remote;
  const facts = [
    reply?.model ?? call.model,
    billed && `${number(usage.input_tokens)} tokens in, ${number(usage.output_tokens)} out`,
    billed && `cost ${dollars(usage.cost_usd)}`,
    call.latency_ms !== null && `${fixed(call.latency_ms / 1000)} s`,
  ];
  return (
    <div className="flex min-w-0 flex-col gap-2">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1 text-muted text-xs">
        {call.phase !== "move" && <Badge>{words(call.phase)}</Badge>}
        {call.step > 0 && <Badge>After tool step {call.step}</Badge>}
        {call.attempt > 1 && <Badge tone="caution">Attempt {call.attempt}</Badge>}
        {call.state !== "answered" && <Badge tone="caution">{words(call.state)}</Badge>}
        {reply?.cut_off && <Badge tone="caution">Cut off</Badge>}
        <span className="wrap-anywhere">{facts.filter(Boolean).join(" · ")}</span>
      </div>
      {call.error && <Notice tone="caution">{call.error.message}</Notice>}
      {reply?.refusal && <Notice tone="caution">The model refused: {reply.refusal}</Notice>}
      {call.refused_parameters.length > 0 && (
        <Notice tone="caution">
          Not sent as asked, because the model refuses it: {call.refused_parameters.join(", ")}.
        </Notice>
      )}
      {reply?.thinking && <TextBlock label="Thinking" text={reply.thinking} />}
      {reply && <TextBlock label="Raw reply" text={reply.text} empty="The reply held no text." />}
      {reading && (
        <p className="wrap-anywhere py-1">
          {reading.value === null ? "Nothing was read" : "Read as "}
          {reading.value === "C" || reading.value === "D" ? <MoveChip move={reading.value} /> : reading.value}
          {reading.quote && <> from “{reading.quote}”</>}
          <span className="text-muted"> ({reading.rule})</span>
        </p>
      )}
      {remote ? (
        <Disclosure title="The round as sent" open={!folded}>
          <TextBlock label="Request" text={asText(call.request)} />
        </Disclosure>
      ) : (
        <ModelExchange call={call} folded={folded} />
      )}
    </div>
  );
}

function ModelExchange({ call: { request, reply }, folded }: Props) {
  const { messages, parameters } = splitRequest(request);
  return (
    <>
      <Disclosure title="Messages as sent" open={!folded}>
        {!messages.some(({ label }) => label === ROLES.system) && (
          <p className="text-muted text-xs">No system message was sent.</p>
        )}
        {messages.map(({ position, label, text }) => (
          <TextBlock key={position} label={label} text={text} />
        ))}
      </Disclosure>
      <Disclosure title="Parameters as sent">
        <TextBlock label="Parameters" text={asText(parameters)} />
      </Disclosure>
      {reply && (
        <Disclosure title="The provider’s whole answer">
          <TextBlock label="Answer" text={asText(reply.raw)} />
        </Disclosure>
      )}
    </>
  );
}
