import { type ReactNode, useState } from "react";
import type { Agent, Design, Providers } from "@/api/types";
import { DraftNotice } from "@/components/design/draft-notice";
import { OnModel } from "@/components/design/on-model";
import { PairList, pairedWith } from "@/components/design/pair-list";
import { findPlayer, playerGroups } from "@/components/design/players";
import { valuesOf } from "@/components/game-settings/factors";
import { GameSettings } from "@/components/game-settings/game-settings";
import { LlmInput } from "@/components/models/llm-input";
import { PlayedBy } from "@/components/models/played-by";
import { Card } from "@/components/ui/card";
import { Field, Input, NumberInput, Textarea } from "@/components/ui/field";
import { Segmented } from "@/components/ui/segmented";
import { useDraft } from "@/hooks/use-draft";
import {
  type DesignDraft,
  designDraftOf,
  place,
  playersOf,
  type Side,
  seatingsOf,
  toDesign,
} from "./design-draft";
import { FactorsCard } from "./factors-card";
import { Roster } from "./roster";
import { RunCard } from "./run-card";
import { useRun } from "./use-run";

/** Bundled with the server, and in the roster only once it has played. */
const STRATEGY_FREE = "strategy-free";

const PAIRINGS = [
  { value: "opponents", label: "Opponents", about: "Every agent meets every opponent." },
  { value: "round-robin", label: "Round robin", about: "Every agent meets every other, and itself." },
  { value: "pairs", label: "Pairs", about: "Only the pairs that you list." },
] as const;

type Props = {
  draftKey: string;
  initial: Design;
  roster: Agent[];
  providers: Providers;
  /** What to say above the form, of the draft as it stands. */
  note?: (draft: DesignDraft) => ReactNode;
};

export function DesignForm({ draftKey, initial, roster, providers, note }: Props) {
  const { draft, setDraft, ...drafting } = useDraft(`design.${draftKey}`, designDraftOf(initial));
  const [chosenSide, chooseSide] = useState<Side>("agents");
  const run = useRun(drafting.end);
  function change(changes: Partial<DesignDraft>) {
    run.reset();
    setDraft({ ...draft, ...changes });
  }

  const named = [STRATEGY_FREE, ...playersOf(designDraftOf(initial)), ...playersOf(draft)];
  const groups = playerGroups(roster, draft.definitions, named);
  const personas = playersOf(draft)
    .map((slug) => findPlayer(groups, slug))
    .filter(({ hasPersona }) => hasPersona);
  const simulate = personas.length > 0 && (draft.simulate ?? !providers.default_ready);
  const design = toDesign({ ...draft, simulate });
  // Only their payoffs give the seats different prompts.
  const seats = valuesOf("payoffs_b", draft.game ?? {}, design.factors ?? {}).some(Boolean) ? 2 : 1;
  const previewed = personas.flatMap((persona) =>
    seatingsOf(draft, persona.slug)
      .slice(0, seats)
      .map(({ seat, opponent }) => ({ ...persona, seat, opponent: findPlayer(groups, opponent).asOpponent })),
  );

  function addOnModel(slug: string) {
    const side = draft.pairing === "opponents" ? chosenSide : "agents";
    const added =
      draft.pairing === "pairs"
        ? { pairs: pairedWith(draft.pairs, slug) }
        : { [side]: place(draft[side], slug) };
    change({ ...added, simulate: false }); // whoever names a model wants it to play
  }

  return (
    <>
      {note?.(draft)}
      <DraftNotice {...drafting} />
      <form
        aria-label="Design"
        className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(0,1fr)_22.5rem]"
        onSubmit={(event) => {
          event.preventDefault();
          run.mutate(design);
        }}
        // Enter in one of so many fields must not start a paid run.
        onKeyDown={(event) =>
          event.key === "Enter" && event.target instanceof HTMLInputElement && event.preventDefault()
        }
      >
        <div className="flex flex-col gap-4">
          <Card title="Players">
            <div className="grid items-end gap-x-4 gap-y-2 border-b pb-4 sm:grid-cols-[22rem_1fr]">
              <Segmented
                label="Pairings"
                options={PAIRINGS}
                value={draft.pairing}
                onChange={(pairing) => change({ pairing })}
              />
              <p className="text-muted sm:pb-2">
                {PAIRINGS.find(({ value }) => value === draft.pairing)?.about}
              </p>
            </div>
            {draft.pairing === "pairs" ? (
              <PairList pairs={draft.pairs} groups={groups} onChange={(pairs) => change({ pairs })} />
            ) : (
              <Roster
                draft={draft}
                change={change}
                groups={groups}
                chosenSide={chosenSide}
                chooseSide={chooseSide}
              />
            )}
            <OnModel groups={groups} onAdd={addOnModel} />
            {personas.length > 0 && (
              <div className="grid items-start gap-x-4 gap-y-3 border-t pt-4 sm:grid-cols-[22rem_1fr]">
                <PlayedBy
                  simulate={simulate}
                  providers={providers}
                  onChange={(simulate) => change({ simulate })}
                >
                  <Field label="Model">
                    {draft.factors.llm ? (
                      <Input disabled placeholder="A factor" />
                    ) : (
                      <LlmInput
                        value={draft.llm}
                        placeholder={`Each persona’s own, or ${providers.default_llm}`}
                        onChange={(llm) => change({ llm })}
                      />
                    )}
                  </Field>
                </PlayedBy>
              </div>
            )}
          </Card>
          <FactorsCard draft={draft} change={change} />
          <Card title="Game">
            <GameSettings
              value={draft.game ?? {}}
              factors={design.factors ?? {}}
              personas={previewed}
              onChange={(game) => change({ game })}
            />
          </Card>
          <Card title="Notes">
            <Textarea
              aria-label="Notes"
              placeholder="The question that this experiment asks. It is kept with the results."
              className="field-sizing-content min-h-16"
              value={draft.description ?? ""}
              onChange={({ target }) => change({ description: target.value })}
            />
          </Card>
        </div>
        <RunCard draft={draft} change={change} design={design} run={run} onReset={drafting.discard}>
          <Field label="Name" className="col-span-2">
            <Input
              placeholder="Experiment"
              value={draft.name ?? ""}
              onChange={({ target }) => change({ name: target.value })}
            />
          </Field>
          <Field label={draft.precision ? "Replicates at first" : "Replicates"}>
            <NumberInput
              min={1}
              step={1}
              placeholder="10"
              value={draft.replicates}
              onChange={(replicates) => change({ replicates })}
            />
          </Field>
          <Field label="Seed">
            <NumberInput
              min={0}
              max={Number.MAX_SAFE_INTEGER}
              step={1}
              placeholder="Random"
              value={draft.seed}
              onChange={(seed) => change({ seed })}
            />
          </Field>
        </RunCard>
      </form>
    </>
  );
}
