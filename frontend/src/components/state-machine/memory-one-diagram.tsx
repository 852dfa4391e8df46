import type { Machine } from "@/api/types";
import { percent } from "@/lib/format";
import { OUTCOMES } from "./machine-edges";

/** Whether the last outcome alone picks among many states, so that arrows would only tangle. */
export function isMemoryOne({ states }: Machine): boolean {
  return states.length > 3 && states.every(({ next }) => next.join() === states[0]?.next.join());
}

type Props = { machine: Machine; active?: number; bare?: boolean };

/** The chance of C in the first round and after each outcome, as five bars. */
export function MemoryOneDiagram({ machine: { states }, active, bare }: Props) {
  const columns = [
    { label: "at first", state: 0 },
    ...OUTCOMES.map((outcome, index) => ({ label: `after ${outcome}`, state: states[0]?.next[index] ?? 0 })),
  ].map((column) => ({ ...column, chance: states[column.state]?.cooperate ?? 0 }));
  const told = columns.map(({ label, chance }) => `${percent(chance)} C ${label}`);
  return (
    <figure className="flex min-h-0 flex-1 flex-col items-center justify-center gap-3">
      <div
        role="img"
        aria-label={`State diagram: ${told.join("; ")}`}
        className="grid w-full max-w-sm grid-cols-5 text-xs"
      >
        {columns.map(({ label, state, chance }) => (
          <div
            key={label}
            className={`flex flex-col items-center gap-1 whitespace-nowrap rounded-lg py-1.5 ${state === active ? "bg-accent-soft ring-2 ring-accent" : ""}`}
          >
            <span className="font-semibold tabular-nums">{percent(chance)} C</span>
            <span className="flex h-12 w-8 flex-col-reverse overflow-hidden rounded bg-defect">
              <span className="bg-cooperate" style={{ height: `${chance * 100}%` }} />
            </span>
            <span className="text-muted">{label}</span>
          </div>
        ))}
      </div>
      <figcaption hidden={bare} className="max-w-md text-center text-muted text-xs">
        Only the last round counts. A pair such as CD gives the own move first.
      </figcaption>
    </figure>
  );
}
