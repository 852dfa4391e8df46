import clsx from "clsx";
import type { Match } from "@/api/types";
import { pointsOf } from "@/components/game-settings/payoffs";
import { MoveChip } from "@/components/moves/move-chip";
import { number } from "@/lib/format";
import { seatName } from "./seats";
import type { Tally } from "./tally";

const MOVES = ["C", "D"] as const;

/** Seat A picks the row and seat B the column. The round's outcome is lit. */
export function PayoffMatrix({ match, round }: { match: Match; round: Tally | undefined }) {
  const [ofA, ofB] = [pointsOf(match.game, "a"), pointsOf(match.game, "b")];
  const label = `Payoffs: ${seatName(match, "a")} picks the row and gets the first number`;
  return (
    <table
      aria-label={label}
      title={label}
      className="border-separate border-spacing-[0.2em] text-[0.86em] tabular-nums"
    >
      <thead>
        <tr>
          <td />
          {MOVES.map((b) => (
            <th key={b} scope="col">
              <MoveChip move={b} className="text-[0.8em]" />
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {MOVES.map((a) => (
          <tr key={a}>
            <th scope="row" className="pr-[0.15em]">
              <MoveChip move={a} className="text-[0.8em]" />
            </th>
            {MOVES.map((b) => (
              <td
                key={b}
                className={clsx(
                  "h-[2.1em] whitespace-nowrap rounded-[0.35em] px-[0.8em] text-center font-medium",
                  round?.a.move === a && round.b.move === b
                    ? "bg-accent text-on-accent"
                    : "bg-sunken text-muted",
                )}
              >
                {number(ofA[`${a}${b}`])}, {number(ofB[`${b}${a}`])}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
