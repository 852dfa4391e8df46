import { Asterisk } from "lucide-react";
import { MoveChip } from "./move-chip";

const NEXT: Record<string, string> = { C: "D", D: "x", x: "C" };
const WHOSE = ["own move", "opponent’s move"];

type Props = {
  label: string;
  /** Oldest first, each as the own move and the opponent's, with x for either. */
  rounds: string[];
  /** With it, a click turns a move into the next of C, D and either. */
  onChange?: (rounds: string[]) => void;
};

/** A few rounds as columns, with the own move on top. */
export function RoundsPattern({ label, rounds, onChange }: Props) {
  return (
    <span className="inline-flex">
      {[...rounds.entries()].map(([index, round]) => (
        <span key={index} className="flex flex-col">
          {WHOSE.map((whose, side) => {
            const move = round.charAt(side);
            const sign =
              move === "x" ? (
                <Asterisk className="size-5.5 rounded-full border border-line-strong border-dashed p-0.5 text-muted" />
              ) : (
                <MoveChip move={move} />
              );
            const turned = [...round].with(side, NEXT[move] ?? move).join("");
            return onChange ? (
              <button
                key={whose}
                type="button"
                aria-label={`${label}, ${whose} ${rounds.length - index} back: ${move === "x" ? "either" : move}`}
                className="grid size-7 place-items-center rounded -outline-offset-1 hover:bg-line"
                onClick={() => onChange(rounds.with(index, turned))}
              >
                {sign}
              </button>
            ) : (
              <span key={whose} className="grid size-6 place-items-center">
                {sign}
              </span>
            );
          })}
        </span>
      ))}
    </span>
  );
}
