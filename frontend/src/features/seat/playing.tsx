import clsx from "clsx";
import { useState } from "react";
import { MoveChip, moveName } from "@/components/moves/move-chip";
import { DOUBLE_CLICK_MS } from "@/components/ui/double-click";
import { plainName } from "@/lib/strategy-words";
import { Countdown } from "./countdown";
import { History } from "./history";
import { PayoffTable } from "./payoff-table";
import { labelOf, MOVES, type Move, type Seat } from "./seat";
import type { Sitting } from "./use-seat";

function whoIsMet({ form, agent, new_partner_from }: Seat): string {
  if (new_partner_from) return `A new partner has taken over, from round ${new_partner_from}.`;
  if (agent) return `You play a machine: ${plainName(agent)}.`;
  return form === "mixed" ? "Your partner may be a person or a machine." : "You have been paired at random.";
}

export function Playing({ seat, deadline, move }: Sitting & { seat: Seat }) {
  const { stage, round } = seat;
  const ofThisRound = move.variables?.stage === stage && move.variables.round === round;
  const given = seat.move ?? (ofThisRound && move.isPending ? move.variables.move : null);
  const nameOf = (each: Move) => labelOf(seat, each) ?? moveName(each);

  // A partner who has already moved ends the round faster than a finger taps twice, so the buttons rest.
  const [resting, setResting] = useState(false);
  function press(chosen: Move) {
    if (resting || given) return;
    setResting(true);
    setTimeout(() => setResting(false), DOUBLE_CLICK_MS);
    move.mutate({ stage, round, move: chosen });
  }

  function status() {
    if (!given) return ofThisRound && move.error ? move.error.message : "Your move.";
    if (!seat.moved && move.failureCount > 0) return "Not sent yet. Trying again…";
    return "Waiting for your partner…";
  }

  return (
    <>
      <div className="px-1">
        <div className="flex items-center justify-between gap-2">
          <h2 className="font-semibold text-2xl tabular-nums tracking-tight">
            Round {round}
            {seat.rounds !== null && <span className="font-normal text-muted"> of {seat.rounds}</span>}
          </h2>
          {deadline !== null && !given && <Countdown deadline={deadline} />}
        </div>
        <p
          aria-live="polite"
          className={clsx(
            "truncate text-sm",
            seat.new_partner_from ? "font-medium text-caution" : "text-muted",
          )}
        >
          {whoIsMet(seat)}
        </p>
      </div>
      <History seat={seat} />
      <PayoffTable seat={seat} />
      <p role="status" className={clsx("text-center font-medium", given ? "text-muted" : "text-accent")}>
        {status()}
      </p>
      <div className="grid min-h-20 flex-1 grid-cols-2 grid-rows-1 gap-3">
        {MOVES.map((each) => (
          // Not `disabled`, which would drop the keyboard's focus after every move.
          <button
            key={each}
            type="button"
            aria-label={nameOf(each)}
            aria-disabled={resting || given !== null}
            aria-pressed={given === each}
            className={clsx(
              "flex select-none flex-col items-center justify-center gap-2 overflow-hidden rounded-2xl border-2 p-2 font-semibold text-xl",
              each === "C" ? "border-cooperate bg-cooperate/10" : "border-defect bg-defect/10",
              given === each ? "ring-4 ring-ink/80" : (given || resting) && "opacity-35",
            )}
            onClick={() => press(each)}
          >
            <MoveChip move={each} label={labelOf(seat, each)} className="text-[min(1.75rem,3.6dvh)]" />
            <span className="wrap-anywhere line-clamp-2 leading-6">{nameOf(each)}</span>
          </button>
        ))}
      </div>
    </>
  );
}
