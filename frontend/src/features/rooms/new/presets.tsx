import { PEER, type StageDraft } from "./room-draft";

type Preset = { title: string; about: string; stages: StageDraft[]; hasModel?: true };

const PRESETS: Preset[] = [
  {
    title: "Classmates, twice",
    about: "Two matches, each with a new partner. Does cooperation decay, and does it start afresh?",
    stages: [PEER, PEER],
  },
  {
    title: "Classmates, Tit for Tat, Grim",
    about: "A classmate, then a rule that forgives, then one that never does.",
    stages: [PEER, { form: "agent", agent: "tft" }, { form: "agent", agent: "grim" }],
  },
  {
    title: "Classmates, then a model",
    about: "Do people treat a machine as they treat each other?",
    stages: [PEER, { form: "agent" }],
    hasModel: true,
  },
  {
    title: "Person or machine?",
    about:
      "After a match with a classmate, half of the class secretly meets a machine, and everyone guesses.",
    stages: [PEER, { form: "mixed" }],
    hasModel: true,
  },
];

type Props = { stages: StageDraft[]; simulate: boolean; onChange: (stages: StageDraft[]) => void };

/** A preset stays chosen for as long as the schedule is its own. */
export function Presets({ stages, simulate, onChange }: Props) {
  return (
    <fieldset className="min-w-0">
      <legend className="sr-only">Preset</legend>
      <div className="grid gap-3 sm:grid-cols-2 lg:grid-cols-4">
        {PRESETS.map(({ title, about, hasModel, ...preset }) => (
          <label
            key={title}
            className="flex cursor-pointer flex-col gap-1.5 rounded-xl border bg-surface p-4 hover:border-line-strong has-checked:border-accent has-checked:ring-1 has-checked:ring-accent"
          >
            <span className="flex items-start gap-2 font-semibold text-[0.9375rem] tracking-tight">
              <input
                type="radio"
                name="preset"
                className="mt-0.5 size-4 shrink-0"
                checked={JSON.stringify(stages) === JSON.stringify(preset.stages)}
                onChange={() => onChange(preset.stages)}
              />
              {title}
            </span>
            <span className="text-[0.8125rem] text-muted">{about}</span>
            <span className="mt-auto pt-1 font-medium text-xs">
              {!hasModel
                ? "Free"
                : simulate
                  ? "Free: a simulated persona stands in for the model"
                  : "Calls a model"}
            </span>
          </label>
        ))}
      </div>
    </fieldset>
  );
}
