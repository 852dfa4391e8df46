import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Play } from "lucide-react";
import { identityOf, ownModel } from "@/api/agents";
import { api, unwrap } from "@/api/client";
import type { GameInput, Persona } from "@/api/types";
import { type Budget, BudgetFields } from "@/components/design/budget-fields";
import { DraftNotice } from "@/components/design/draft-notice";
import { EstimateFacts } from "@/components/design/estimate-facts";
import { FaultNotice } from "@/components/design/fault-notice";
import { describeGame } from "@/components/game-settings/describe";
import { GameSettings } from "@/components/game-settings/game-settings";
import { type Llm, LlmInput, namedLlm } from "@/components/models/llm-input";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Disclosure } from "@/components/ui/disclosure";
import { Fact } from "@/components/ui/facts";
import { Field, NumberInput } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Segmented } from "@/components/ui/segmented";
import { Loading } from "@/components/ui/states";
import { useDraft } from "@/hooks/use-draft";
import { useLiveAnswer } from "@/hooks/use-live-answer";
import { number } from "@/lib/format";
import { readMapping } from "@/lib/yaml";
import { type OpponentDraft, OpponentFields } from "./opponent-fields";
import { RUN_TYPES, type RunType } from "./runs";

const DEPTHS = [
  { value: "1", label: "1 round" },
  { value: "2", label: "2 rounds" },
  { value: "3", label: "3 rounds" },
];

const SAMPLES = {
  probes: {
    label: "Repeats",
    hint: "Empty: 5 if the model samples, else 1. With token probabilities, 1.",
    placeholder: "Automatic",
  },
  checks: { label: "Histories", hint: "How many it is questioned about.", placeholder: "3" },
};

type Choices = Budget & {
  game: GameInput;
  llm?: Llm;
  samples?: number;
  depth?: number;
  opponent?: OpponentDraft;
};

/** Sets up, prices and starts a probe or a comprehension check. */
export function RunForm({ type, agent }: { type: RunType; agent: Persona }) {
  const { noun, about } = RUN_TYPES[type];
  const navigate = useNavigate();
  const {
    draft: choices,
    setDraft,
    ...drafting
  } = useDraft<Choices>(`${type}.${identityOf(agent)}`, { game: {} });
  const labels = { samples: SAMPLES[type].label };
  const { opponent: typed = { name: "", vars: "" } } = choices;
  const templated = Object.values(choices.game.templates ?? {}).some(Boolean);
  const { mapping: vars, fault } = readMapping(templated ? typed.vars : "");
  const opponent = templated ? { name: typed.name.trim() || undefined, vars } : undefined;
  const request = { ...choices, agent: agent.slug, llm: namedLlm(choices.llm), opponent };
  const { data, error, stale } = useLiveAnswer(`estimate-${type}`, fault ? null : request, (body) =>
    unwrap(api.POST(`/api/v1/${type}/estimate`, { body })),
  );
  const start = useMutation({
    mutationFn: () => unwrap(api.POST(`/api/v1/${type}`, { body: request })),
    onSuccess({ id }) {
      drafting.end();
      return navigate({ to: `/${type}/$id`, params: { id: String(id) } });
    },
    meta: { inline: true },
  });
  function choose(changes: Partial<Choices>) {
    start.reset();
    setDraft({ ...choices, ...changes });
  }

  return (
    <form
      aria-label={`New ${noun}`}
      className="grid grid-cols-1 gap-4 lg:grid-cols-[minmax(0,1fr)_22.5rem]"
      onSubmit={(event) => {
        event.preventDefault();
        start.mutate();
      }}
    >
      <Card title={`New ${noun}`}>
        <p className="-mt-2 max-w-3xl text-muted">{about}</p>
        <DraftNotice {...drafting} />
        <div className="grid items-start gap-4 sm:grid-cols-2">
          <Field label="Model">
            <LlmInput value={choices.llm} placeholder={ownModel(agent)} onChange={(llm) => choose({ llm })} />
          </Field>
          {type === "probes" && (
            <Segmented
              label="Look back"
              options={DEPTHS}
              value={String(choices.depth ?? 2)}
              onChange={(depth) => choose({ depth: Number(depth) })}
            />
          )}
          <Field label={SAMPLES[type].label} hint={SAMPLES[type].hint}>
            <NumberInput
              min={1}
              max={50}
              step={1}
              placeholder={SAMPLES[type].placeholder}
              value={choices.samples}
              onChange={(samples) => choose({ samples })}
            />
          </Field>
          <div className="grid grid-cols-2 gap-4">
            <BudgetFields value={choices} onChange={choose} />
          </div>
        </div>
        <Disclosure title="Game settings" summary={describeGame(choices.game)}>
          <GameSettings
            value={choices.game}
            personas={[{ slug: agent.slug, name: agent.name, opponent }]}
            onChange={(game) => choose({ game })}
          />
          {templated && <OpponentFields value={typed} onChange={(opponent) => choose({ opponent })} />}
        </Disclosure>
      </Card>
      <Card title="Estimate" className="self-start lg:sticky lg:top-4">
        <div aria-live="polite" aria-busy={stale} className="flex flex-col gap-3">
          {fault ? (
            <Notice tone="danger">Opponent’s variables: {fault}</Notice>
          ) : error ? (
            <FaultNotice of={error} labels={labels} />
          ) : data ? (
            <EstimateFacts estimate={data}>
              <Fact label="Questions">{number(data.questions)}</Fact>
            </EstimateFacts>
          ) : (
            <Loading>Estimating…</Loading>
          )}
        </div>
        <FaultNotice of={start.error} labels={labels} />
        <Button
          type="submit"
          variant="primary"
          size="lg"
          icon={Play}
          disabled={stale || !data || Boolean(data.problem)}
          busy={start.isPending}
        >
          Start the {noun}
        </Button>
      </Card>
    </form>
  );
}
