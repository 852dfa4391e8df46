import clsx from "clsx";
import { Card } from "@/components/ui/card";
import { Term } from "@/components/ui/tooltip";
import { percent } from "@/lib/format";
import { PASTS, type Row, rowOf, situationOf } from "./pasts";
import type { Probe } from "./runs";

type Props = { probe: Probe; onOpen: (row: Row) => void };

const runsOf = (length: number): string[] =>
  length === 0 ? [""] : runsOf(length - 1).flatMap((run) => [`C${run}`, `D${run}`]);

/** The table's full histories as three squares. A rule shows as a pattern: TFT's is one half of each. */
export function RuleMap({ probe, onOpen }: Props) {
  const depth = probe.depth ?? 1;
  const runs = runsOf(depth);
  return (
    <Card
      title="The rule at a glance"
      description={`What it played after the last ${depth > 1 ? `${depth} rounds` : "round"}: its own moves by row, the opponent’s by column, oldest first. A percentage is a chance of C.`}
    >
      <div className="grid gap-x-8 gap-y-4 md:grid-cols-3">
        {Object.entries(PASTS).map(([past, { label, about }]) => (
          <table key={past} className="-m-0.5 w-full table-fixed border-separate border-spacing-0.5 text-xs">
            <caption className="pb-1 text-left font-medium text-sm">
              <Term explanation={about}>{label}</Term>
            </caption>
            <thead>
              <tr>
                <td className="w-8" />
                {runs.map((other) => (
                  <th key={other} scope="col" className="font-normal text-[0.6875rem] text-muted">
                    {other}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {runs.map((own) => (
                <tr key={own}>
                  <th scope="row" className="text-left font-normal text-[0.6875rem] text-muted">
                    {own}
                  </th>
                  {runs.map((other) => {
                    const row = rowOf(probe, past, [...own].map((move, n) => move + other[n]).join(" "));
                    return (
                      <td key={other} className="p-0">
                        {row && <Square row={row} onOpen={onOpen} />}
                      </td>
                    );
                  })}
                </tr>
              ))}
            </tbody>
          </table>
        ))}
      </div>
    </Card>
  );
}

/** The keyboard reaches the same situations in the table below. */
function Square({ row, onOpen }: { row: Row; onOpen: Props["onOpen"] }) {
  const chance = row.p_cooperate;
  return (
    <button
      type="button"
      tabIndex={-1}
      title={situationOf(row)}
      className={clsx(
        "block h-7 w-full rounded-sm font-semibold tabular-nums hover:brightness-110",
        chance === 1
          ? "bg-cooperate text-on-cooperate"
          : chance === 0
            ? "bg-defect text-on-defect"
            : "bg-sunken text-[0.6875rem] tracking-tight",
      )}
      onClick={() => onOpen(row)}
    >
      {chance === 1 ? "C" : chance === 0 ? "D" : percent(chance)}
    </button>
  );
}
