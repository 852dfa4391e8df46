import clsx from "clsx";
import type { Machine, Match, Round, Seat } from "@/api/types";
import { OUTCOMES } from "@/components/game/machine-edges";
import { MoveChip } from "@/components/game/move-chip";
import { isDrawn, StateDiagram } from "@/components/game/state-diagram";
import { Badge } from "@/components/ui/badge";
import { percent } from "@/lib/format";
import { seatName } from "./seats";
import { TurnTalk } from "./turn-talk";

const ROUNDS_LISTED = 6;

type Props = { match: Match; seat: Seat; shown: Round[]; large: boolean; onOpen: (round: number) => void };

/** Why a side moved as it did: a model's reasoning, or the state of a rule. */
export function SeatPanel({ match, seat, shown, large, onOpen }: Props) {
  const { rule, model } = match.players[seat];
  const byRule = !model && rule;
  const title = `${seatName(match, seat)}: ${byRule ? "rule" : "reasoning"}`;
  return (
    <section
      aria-label={title}
      className={clsx(
        "flex min-w-0 flex-col overflow-hidden rounded-xl border bg-surface",
        large
          ? "min-h-44 text-[clamp(1rem,min(1.6vw,2.7vh),2.25rem)]"
          : match.game.chat || match.game.tools
            ? "h-72"
            : "h-56 max-md:h-48",
      )}
    >
      <h2 className="shrink-0 truncate px-4 pt-3 pb-1 font-semibold text-[1.07em] leading-normal tracking-tight">
        {seatName(match, seat)}
        <span className="ml-[0.5em] font-normal text-[0.85em] text-muted tracking-normal">
          {byRule ? "follows this rule" : "reasoning"}
        </span>
      </h2>
      <div className="flex min-h-0 grow basis-0 flex-col">
        {byRule ? (
          <RuleAtWork rule={rule} state={stateOfLastMove(rule, seat, shown)} />
        ) : (
          <Reasoning seat={seat} shown={shown} onOpen={onOpen} />
        )}
      </div>
    </section>
  );
}

/** The state in which the last of these rounds was decided. */
export function stateOfLastMove(rule: Machine, seat: Seat, rounds: Round[]): number {
  const other = seat === "a" ? "b" : "a";
  return rounds.slice(0, -1).reduce((state, round) => {
    const outcome = OUTCOMES.indexOf(`${round[seat].move}${round[other].move}`);
    return rule.states[state]?.next[outcome] ?? 0;
  }, 0);
}

function RuleAtWork({ rule, state }: { rule: Machine; state: number }) {
  const now = rule.states[state];
  return (
    <div className="flex min-h-0 flex-1 flex-col justify-center gap-1 px-4 pb-3">
      {isDrawn(rule) && <StateDiagram machine={rule} active={state} bare />}
      <p className="wrap-anywhere text-center text-[0.86em] text-muted leading-normal">
        In the state “{now?.name}” it{" "}
        {now?.cooperate === 1
          ? "cooperates"
          : now?.cooperate === 0
            ? "defects"
            : `cooperates with a chance of ${percent(now?.cooperate)}`}
        .
      </p>
    </div>
  );
}

function Reasoning({ seat, shown, onOpen }: Pick<Props, "seat" | "shown" | "onOpen">) {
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
                {turn.reasoning || <i className="text-muted">No reason given.</i>}{" "}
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
