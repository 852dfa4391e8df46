import clsx from "clsx";
import { MoveChip } from "@/components/moves/move-chip";
import { MoveStrip } from "@/components/moves/move-strip";
import { number } from "@/lib/format";
import { plainName } from "@/lib/strategy-words";
import { labelOf, type Seat } from "./seat";

const SLOTS = 10;

/** Both sides' scores and latest moves. A longer match is drawn whole under them. */
export function History({ seat }: { seat: Seat }) {
  const first = Math.max(0, seat.own.length - SLOTS);
  const rounds = Array.from({ length: Math.min(SLOTS, seat.rounds ?? SLOTS) }, (_, at) => first + at);
  const side = (role: string, name: string, moves: string, score: number) => (
    <section aria-label={role} className="flex items-center gap-2">
      <div className="w-16 shrink-0">
        <p className="truncate text-muted text-xs">{name}</p>
        <p
          className={clsx(
            "truncate font-semibold tabular-nums leading-6",
            number(score).length > 5 ? "text-xs" : "text-xl",
          )}
        >
          {number(score)}
        </p>
      </div>
      <div className="flex min-w-0 flex-1 flex-col gap-1">
        <div className="grid grid-cols-10 justify-items-center text-[min(0.75rem,3.2vw)]">
          {rounds.map((round) => {
            const move = moves[round];
            return move ? (
              <MoveChip
                key={round}
                move={move}
                label={labelOf(seat, move)}
                className="motion-safe:animate-arrive"
              />
            ) : (
              <span key={round} className="m-[0.7em] size-[0.45em] rounded-full bg-line" />
            );
          })}
        </div>
        {first > 0 && <MoveStrip moves={moves} className="h-2 w-full" />}
      </div>
    </section>
  );
  return (
    <div className="flex flex-col gap-1 rounded-xl border bg-surface px-3 py-2">
      {side("You", "You", seat.own, seat.score)}
      {side("Partner", seat.agent ? plainName(seat.agent) : "Partner", seat.other, seat.other_score)}
    </div>
  );
}
