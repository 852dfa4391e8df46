import { Minus, Plus } from "lucide-react";
import { type ComponentProps, useState } from "react";
import { MoveChip } from "@/components/moves/move-chip";
import { RoundsPattern } from "@/components/moves/rounds-pattern";
import { OUTCOMES } from "@/components/state-machine/machine-edges";
import { Button } from "@/components/ui/button";
import { Field, Input, NumberInput } from "@/components/ui/field";
import { RowList } from "@/components/ui/row-list";
import { Select } from "@/components/ui/select";
import { type DraftState, fixArrows, type PolicyDraft } from "./policy-draft";

export type RuleProps = { rule: PolicyDraft; change: (changes: Partial<PolicyDraft>) => void };

const DEEPEST_LOOKUP = 5;
const MOST_LISTED_STATES = 50;

function ChanceInput(props: ComponentProps<typeof NumberInput>) {
  return <NumberInput required min={0} max={1} {...props} />;
}

export function MemoryOneFields({ rule: { memoryOne }, change }: RuleProps) {
  return (
    <div className="flex flex-col gap-2">
      <p className="text-muted text-xs">The chance of cooperating after each outcome, own move first.</p>
      {(["opening", "cc", "cd", "dc", "dd"] as const).map((key) => {
        const [own = "", other = ""] = key.toUpperCase();
        const label = key === "opening" ? "In round 1" : `After ${own}${other}`;
        const set = (chance: number | undefined) => change({ memoryOne: { ...memoryOne, [key]: chance } });
        return (
          <div key={key} className="grid grid-cols-[5.5rem_minmax(0,1fr)_5.5rem] items-center gap-3">
            <span className="flex items-center gap-1">
              {key === "opening" ? (
                label
              ) : (
                <>
                  <span className="mr-0.5">After</span>
                  <MoveChip move={own} />
                  <MoveChip move={other} />
                </>
              )}
            </span>
            <input
              type="range"
              aria-label={`${label}, as a slider`}
              min={0}
              max={1}
              step={0.01}
              value={memoryOne[key] ?? 0}
              onChange={({ target }) => set(target.valueAsNumber)}
            />
            <ChanceInput aria-label={label} value={memoryOne[key]} onChange={set} />
          </div>
        );
      })}
    </div>
  );
}

export function LookupFields({ rule: { lookup }, change }: RuleProps) {
  const set = (changes: Partial<typeof lookup>) => change({ lookup: { ...lookup, ...changes } });
  const unused = OUTCOMES.find((outcome) => !lookup.rows.some(({ rounds }) => rounds.join() === outcome));
  return (
    <>
      <p className="text-muted text-xs">
        A row gives the chance of cooperating after some last rounds: oldest on the left, own move on top.
        Click a move to make it C, D or either. The longest row that fits applies.
      </p>
      <RowList
        noun="row"
        rows={lookup.rows}
        next={{ rounds: [unused ?? "xx"], cooperate: 1 }}
        onChange={(rows) => set({ rows })}
      >
        {({ rounds, cooperate }, setRow, row) => (
          <div className="flex flex-wrap items-center gap-x-1 rounded-lg bg-sunken py-1 pr-2 pl-1">
            <div className="flex flex-col">
              <Button
                aria-label={`Row ${row}: look further back`}
                variant="ghost"
                size="sm"
                icon={Plus}
                disabled={rounds.length >= DEEPEST_LOOKUP}
                onClick={() => setRow({ rounds: ["xx", ...rounds], cooperate })}
              />
              <Button
                aria-label={`Row ${row}: look less far back`}
                variant="ghost"
                size="sm"
                icon={Minus}
                disabled={rounds.length <= 1}
                onClick={() => setRow({ rounds: rounds.slice(1), cooperate })}
              />
            </div>
            <RoundsPattern
              label={`Row ${row}`}
              rounds={rounds}
              onChange={(rounds) => setRow({ rounds, cooperate })}
            />
            <span className="ml-auto pr-1 text-muted text-xs">then P(C)</span>
            <div className="w-20">
              <ChanceInput
                aria-label={`Row ${row}: chance of cooperating`}
                value={cooperate}
                onChange={(cooperate) => setRow({ rounds, cooperate })}
              />
            </div>
          </div>
        )}
      </RowList>
      <div className="grid grid-cols-2 gap-4">
        <Field label="P(C) where no row fits">
          <ChanceInput
            required={false}
            value={lookup.default}
            onChange={(chance) => set({ default: chance })}
          />
        </Field>
        <Field label="P(C) in round 1">
          <ChanceInput
            required={false}
            placeholder="The same"
            value={lookup.start}
            onChange={(start) => set({ start })}
          />
        </Field>
      </div>
    </>
  );
}

export function StateFields({ rule: { states }, change }: RuleProps) {
  const id = Math.max(...states.map((state) => state.id)) + 1;
  const next = { id, name: `state ${id + 1}`, cooperate: 1, next: OUTCOMES.map(() => id) };
  return (
    <>
      <p className="text-muted text-xs">
        Play starts in the first state. Each has a chance of cooperating, and a next state for each outcome,
        own move first.
      </p>
      <RowList
        noun="state"
        least={1}
        rows={states}
        next={next}
        onChange={(rows) => change({ states: fixArrows(rows) })}
      >
        {(state, setState, number) => (
          <fieldset
            aria-label={`State ${number}`}
            className="grid min-w-0 grid-cols-2 gap-2 rounded-lg bg-sunken p-3 sm:grid-cols-4"
          >
            <Field label={number === 1 ? "Starting state" : "State"} className="sm:col-span-3">
              <Input
                required
                value={state.name}
                onChange={({ target }) => setState({ ...state, name: target.value })}
              />
            </Field>
            <Field label="P(C)">
              <ChanceInput
                value={state.cooperate}
                onChange={(cooperate) => setState({ ...state, cooperate })}
              />
            </Field>
            {OUTCOMES.map((outcome, index) => (
              <Field key={outcome} label={`After ${outcome}`}>
                <Target
                  states={states}
                  id={state.next[index]}
                  onChange={(to) => setState({ ...state, next: state.next.with(index, to) })}
                />
              </Field>
            ))}
          </fieldset>
        )}
      </RowList>
    </>
  );
}

function Target({
  states,
  id,
  onChange,
}: {
  states: DraftState[];
  id?: number;
  onChange: (id: number) => void;
}) {
  // A large machine would put its thousands of names in every list on the page.
  const [wanted, setWanted] = useState(false);
  const listed =
    wanted || states.length <= MOST_LISTED_STATES ? states : states.filter((state) => state.id === id);
  return (
    <Select
      value={id}
      onChange={(to) => onChange(Number(to))}
      onFocus={() => setWanted(true)}
      onPointerDown={() => setWanted(true)}
    >
      {listed.map((state) => (
        <option key={state.id} value={state.id}>
          {state.name}
        </option>
      ))}
    </Select>
  );
}
