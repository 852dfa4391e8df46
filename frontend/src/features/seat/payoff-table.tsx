import clsx from "clsx";
import { pointsOf } from "@/components/game-settings/payoffs";
import { MoveChip } from "@/components/moves/move-chip";
import { number, percent } from "@/lib/format";
import { labelOf, MOVES, type Seat } from "./seat";

/** The points of each outcome, with the last one lit, and the rules that the game announces. */
export function PayoffTable({ seat }: { seat: Seat }) {
  const own = pointsOf({ payoffs: seat.payoffs }, "a");
  const other = pointsOf({ payoffs: seat.other_payoffs }, "a");
  const last = `${seat.own.at(-1)}${seat.other.at(-1)}`;
  const rules = [
    seat.noise > 0 && `A move is flipped ${percent(seat.noise, seat.noise < 0.01 ? 1 : 0)} of the time.`,
    seat.stop_probability &&
      `Each round is the last with a chance of ${number(100 * seat.stop_probability)}%.`,
  ].filter(Boolean);
  const heading = (who: string, move: string) => (
    <span className="inline-flex items-center gap-1.5 font-normal text-muted text-xs">
      {who}
      <MoveChip move={move} label={labelOf(seat, move)} className="text-[0.6875rem]" />
    </span>
  );
  return (
    <div className="rounded-xl border bg-surface p-1.5">
      <table
        aria-label="Payoffs"
        className="w-full table-fixed border-separate border-spacing-1 tabular-nums"
      >
        <thead>
          <tr>
            <td className="w-16 pl-1 text-muted text-xs">Points</td>
            {MOVES.map((theirs) => (
              <th key={theirs} scope="col" className="leading-none">
                {heading("Partner", theirs)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {MOVES.map((mine) => (
            <tr key={mine}>
              <th scope="row" className="pl-1 text-left leading-none">
                {heading("You", mine)}
              </th>
              {MOVES.map((theirs) => (
                <td
                  key={theirs}
                  className={clsx(
                    "h-8 rounded-md px-1 text-center text-muted text-xs",
                    last === mine + theirs ? "bg-accent-soft ring-1 ring-accent" : "bg-sunken",
                  )}
                >
                  you{" "}
                  <b className="font-semibold text-base text-ink leading-4">
                    {number(own[`${mine}${theirs}`])}
                  </b>
                  , <span className="inline-block">they {number(other[`${theirs}${mine}`])}</span>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rules.length > 0 && <p className="px-2 pb-0.5 text-muted text-xs">{rules.join(" ")}</p>}
    </div>
  );
}
