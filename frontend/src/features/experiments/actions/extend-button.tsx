import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { agentsQuery } from "@/api/agents";
import { api, byId, isCodeChanged, type Schemas, unwrap } from "@/api/client";
import type { Experiment } from "@/api/experiments";
import { isActive } from "@/api/status";
import { EstimateFacts, UpTo } from "@/components/design/estimate-facts";
import { FaultNotice } from "@/components/design/fault-notice";
import { filledLevels, LevelList } from "@/components/design/level-list";
import { NamedLevelList } from "@/components/design/named-level-list";
import {
  BLANK_NAMED_LEVEL,
  faultOfLevels,
  type NamedLevel,
  toBundles,
} from "@/components/design/named-levels";
import { OnModel } from "@/components/design/on-model";
import { PairList, pairedWith } from "@/components/design/pair-list";
import { playerGroups } from "@/components/design/players";
import { OptionalPrecision, type Precision, PrecisionFields } from "@/components/design/precision-fields";
import { levelNames } from "@/components/game-settings/factors";
import { isSetting, SETTINGS } from "@/components/game-settings/settings";
import { MIXED_CODE } from "@/components/runs/resume-button";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Disclosure } from "@/components/ui/disclosure";
import { Fact } from "@/components/ui/facts";
import { Field, NumberInput } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { useLiveAnswer } from "@/hooks/use-live-answer";
import { number, plural } from "@/lib/format";
import { Newcomers } from "./newcomers";
import { useChange } from "./use-change";

type Props = { experiment: Experiment; design: NonNullable<Experiment["design"]> };

/** `elsewhere` says where to extend an experiment that this server cannot play. */
export function ExtendButton({ elsewhere, ...props }: Props & { elsewhere: string | null }) {
  const [open, setOpen] = useState(false);
  if (props.experiment.battery !== null || props.experiment.imported) return null;
  return (
    <>
      <Button icon={Plus} onClick={() => setOpen(true)}>
        Extend
      </Button>
      {open &&
        (elsewhere ? (
          <Dialog
            title="Extend"
            description="This experiment cannot be extended from here."
            onClose={() => setOpen(false)}
          >
            <Notice>{elsewhere}</Notice>
          </Dialog>
        ) : (
          <ExtendDialog {...props} onClose={() => setOpen(false)} />
        ))}
    </>
  );
}

function ExtendDialog({
  experiment: { id, status, progress },
  design,
  onClose,
}: Props & { onClose: () => void }) {
  const roster = useQuery(agentsQuery).data ?? [];
  const [replicates, setReplicates] = useState<number>();
  const [target, setTarget] = useState<Precision | null>(design.precision);
  const [agents, setAgents] = useState<string[]>([]);
  const [opponents, setOpponents] = useState<string[]>([]);
  const [pairs, setPairs] = useState<string[][]>([]);
  const [levels, setLevels] = useState<Record<string, unknown[]>>({});
  const [named, setNamed] = useState<Record<string, NamedLevel[]>>({});

  const added = [
    ...Object.entries(levels).map(([name, list]) => [name, filledLevels(list)] as const),
    ...Object.entries(named).map(([name, list]) => [name, toBundles(list)] as const),
  ].filter(([, more]) => levelNames(more).length > 0);
  const unsendable = Object.entries(named)
    .map(([name, list]) => faultOfLevels(name, list, levelNames(design.factors[name] ?? [])))
    .find(Boolean);
  const groups = playerGroups(roster, design.definitions, [...(design.pairs ?? []), ...pairs].flat());
  const retargeted = (["metric", "half_width", "max_replicates"] as const).some(
    (name) => target?.[name] !== undefined && target[name] !== design.precision?.[name],
  );
  const anything =
    Boolean(replicates) || retargeted || agents.length + opponents.length + pairs.length + added.length > 0;
  const more: Schemas["Extension"] = {
    replicates,
    precision: retargeted ? target : null,
    agents,
    opponents,
    pairs,
    factors: Object.fromEntries(added),
  };
  const estimate = useLiveAnswer(`extension-${id}`, anything && !unsendable ? more : null, (body) =>
    unwrap(api.POST("/api/v1/experiments/{id}/estimate", { ...byId(id), body })),
  );
  // An extension alone leaves a stopped run stopped, and failed matches failed.
  const stopped = !isActive(status) && (status !== "completed" || progress.completed < progress.total);
  const unfinished = estimate.data?.unfinished_matches ?? 0;
  const extend = useChange(
    id,
    async (changed_code: boolean) => {
      const params = { path: { id }, query: { changed_code } };
      const extended = await unwrap(api.POST("/api/v1/experiments/{id}/extend", { params, body: more }));
      return stopped ? unwrap(api.POST("/api/v1/experiments/{id}/resume", byId(id))) : extended;
    },
    true,
  );
  const codeChanged = estimate.data?.fault?.code === "code_changed" || isCodeChanged(extend.error);
  const error = (isCodeChanged(extend.error) ? null : extend.error) ?? estimate.error;

  return (
    <Dialog
      title="Extend"
      description="What you add is played as if it had been there from the start. Completed matches are kept."
      onClose={onClose}
    >
      <form
        className="flex flex-col gap-4"
        onChange={() => extend.error && extend.reset()}
        onSubmit={(event) => {
          event.preventDefault();
          extend.mutate(codeChanged, { onSuccess: onClose });
        }}
      >
        <div className="grid grid-cols-2 gap-x-4 gap-y-3">
          <Field
            label="More replicates"
            hint={
              design.precision
                ? `Each cell plays at least ${number(design.replicates + (replicates ?? 0))}.`
                : `It has ${number(design.replicates)}.`
            }
          >
            <NumberInput min={0} step={1} placeholder="0" value={replicates} onChange={setReplicates} />
          </Field>
          {design.precision ? (
            <PrecisionFields value={target ?? {}} fallback={design.precision} onChange={setTarget} />
          ) : (
            <OptionalPrecision
              value={target}
              first={design.replicates + (replicates ?? 0)}
              onChange={setTarget}
            />
          )}
        </div>
        {design.pairs ? (
          <Disclosure title="More pairs" summary={`It has ${number(design.pairs.length)}`}>
            <PairList pairs={pairs} earlier={design.pairs} groups={groups} onChange={setPairs} />
            <OnModel groups={groups} onAdd={(slug) => setPairs(pairedWith(pairs, slug))} />
          </Disclosure>
        ) : (
          <Newcomers
            title="More agents"
            definitions={design.definitions}
            present={design.agents}
            chosen={agents}
            onChange={setAgents}
          />
        )}
        {design.opponents && (
          <Newcomers
            title="More opponents"
            definitions={design.definitions}
            present={design.opponents}
            chosen={opponents}
            onChange={setOpponents}
          />
        )}
        {Object.entries(design.factors).map(([name, present]) => (
          <Disclosure
            key={name}
            title={`More levels of ${isSetting(name) ? SETTINGS[name].label.toLowerCase() : name}`}
            summary={`It has ${levelNames(present).join(", ")}`}
          >
            {isSetting(name) ? (
              <LevelList
                setting={SETTINGS[name]}
                levels={levels[name] ?? []}
                onChange={(list) => setLevels({ ...levels, [name]: list })}
              />
            ) : (
              <NamedLevelList
                levels={named[name] ?? [BLANK_NAMED_LEVEL]}
                onChange={(list) => setNamed({ ...named, [name]: list })}
              />
            )}
          </Disclosure>
        ))}
        {unsendable && <Notice tone="danger">{unsendable}</Notice>}
        {estimate.data && !estimate.error && (
          <div aria-busy={estimate.stale} className="flex flex-col gap-3 border-t pt-4">
            <EstimateFacts estimate={codeChanged ? { ...estimate.data, fault: null } : estimate.data}>
              <Fact label="New matches">
                <UpTo
                  least={number(estimate.data.matches - unfinished)}
                  most={number((estimate.data.most ?? estimate.data).matches - unfinished)}
                />
              </Fact>
            </EstimateFacts>
            {unfinished > 0 && (
              <p className="text-muted">
                The calls, cost and time include{" "}
                {plural(unfinished, "unfinished match", "unfinished matches")}
                {stopped && ", which will be played too"}.
              </p>
            )}
          </div>
        )}
        {codeChanged && <Notice tone="caution">{MIXED_CODE}</Notice>}
        <FaultNotice of={error} labels={{ replicates: "More replicates" }} />
        <Button
          type="submit"
          variant="primary"
          className="self-end"
          disabled={!anything || Boolean(unsendable) || estimate.stale}
          busy={extend.isPending}
        >
          {stopped ? "Extend and resume" : "Extend"}
          {codeChanged && " with the new code"}
        </Button>
      </form>
    </Dialog>
  );
}
