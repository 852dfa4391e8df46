import type { Machine, Seat } from "@/api/types";
import { OUTCOMES } from "@/components/state-machine/machine-edges";
import { isDrawn, StateDiagram } from "@/components/state-machine/state-diagram";
import { percent } from "@/lib/format";
import type { Tally } from "./tally";

/** The state in which the last of these rounds was decided. */
export function stateOfLastMove(rule: Machine, seat: Seat, rounds: Tally[]): number {
  const other = seat === "a" ? "b" : "a";
  return rounds.slice(0, -1).reduce((state, round) => {
    const outcome = OUTCOMES.indexOf(`${round[seat].move}${round[other].move}`);
    return rule.states[state]?.next[outcome] ?? 0;
  }, 0);
}

/** Shows a rule's diagram, with the state that chose the last move lit. */
export function RuleAtWork({ rule, seat, shown }: { rule: Machine; seat: Seat; shown: Tally[] }) {
  const state = stateOfLastMove(rule, seat, shown);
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
