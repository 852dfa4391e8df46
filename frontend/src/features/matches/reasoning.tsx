import type { Round, Seat } from "@/api/types";
import { MoveChip } from "@/components/moves/move-chip";
import { Badge } from "@/components/ui/badge";
import { percent } from "@/lib/format";
import { TurnTalk } from "./turn-talk";

const ROUNDS_LISTED = 6;

type Props = { seat: Seat; shown: Round[]; handSet: number | undefined; onOpen: (round: number) => void };

/** A model's latest rounds, newest first. */
export function Reasoning({ seat, shown, handSet, onOpen }: Props) {
  if (shown.length === 0)
    return <p className="m-auto px-4 pb-4 text-muted">It appears here with each move.</p>;
  return (
    // A new key each round puts the newest back in view.
    <ol
      key={shown.length}
      className="overflow-y-auto mask-b-from-[calc(100%-1.5em)] px-2 pb-[1.5em] [scrollbar-width:thin]"
    >
      {shown
        .slice(-ROUNDS_LISTED)
        .reverse()
        .map(({ number, [seat]: turn }) => (
          <li
            key={number}
            className="flex items-start gap-[0.6em] py-[0.2em] pr-2 leading-normal not-first:text-muted"
          >
            <button
              type="button"
              aria-label={`Open round ${number}, in which it chose ${turn.chosen}`}
              className="flex shrink-0 items-center gap-[0.6em] rounded-md px-2 py-[0.2em] -outline-offset-2 hover:bg-sunken"
              onClick={() => onOpen(number)}
            >
              <span className="min-w-[2ch] text-right text-[0.86em] text-muted tabular-nums">{number}</span>
              <MoveChip move={turn.chosen} className="text-[0.8em]" />
            </button>
            <div className="flex min-w-0 flex-col gap-[0.2em]">
              <TurnTalk turn={turn} />
              <p className="wrap-anywhere whitespace-pre-line py-[0.2em]">
                {number === handSet ? (
                  <Badge tone="accent">Set by hand</Badge>
                ) : (
                  turn.reasoning || <i className="text-muted">No reason given.</i>
                )}{" "}
                {turn.p_cooperate !== null && <Badge>P(C) {percent(turn.p_cooperate, 1)}</Badge>}{" "}
                {turn.chosen !== turn.move && <Badge>Noise made it {turn.move}</Badge>}{" "}
                {turn.reasked && <Badge tone="caution">Asked again</Badge>}{" "}
                {turn.cut_off && <Badge tone="caution">Cut off</Badge>}
              </p>
            </div>
          </li>
        ))}
    </ol>
  );
}
