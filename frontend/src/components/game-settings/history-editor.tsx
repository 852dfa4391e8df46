import { Plus, Undo2 } from "lucide-react";
import { MoveChip } from "@/components/moves/move-chip";
import { IconButton } from "@/components/ui/button";
import type { History } from "./prompts";

const LONGEST_HISTORY = 12;
const SIDES = [
  { key: "moves", label: "This agent" },
  { key: "opponent_moves", label: "Opponent" },
] as const;

export function HistoryEditor({
  history,
  onChange,
}: {
  history: History;
  onChange: (history: History) => void;
}) {
  const { length } = history.moves;
  const both = (change: (moves: string) => string) =>
    onChange({ moves: change(history.moves), opponent_moves: change(history.opponent_moves) });
  const rounds = Array.from({ length }, (_, index) => index + 1);
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1 text-muted text-xs">A sample history. Click a move to flip it.</legend>
      <div className="flex items-center">
        <div className="mr-2 min-w-0 overflow-x-auto p-1 pl-0">
          {SIDES.map(({ key, label }) => (
            <div key={key} className="flex h-7 items-center">
              <span className="w-20 shrink-0 text-xs">{label}</span>
              {rounds.map((round) => {
                const moves = history[key];
                const move = moves.charAt(round - 1);
                const flipped = moves.slice(0, round - 1) + (move === "C" ? "D" : "C") + moves.slice(round);
                return (
                  <button
                    key={round}
                    type="button"
                    aria-label={`${label}, round ${round}: ${move}`}
                    className="grid size-7 shrink-0 place-items-center rounded -outline-offset-1 hover:bg-sunken"
                    onClick={() => onChange({ ...history, [key]: flipped })}
                  >
                    <MoveChip move={move} />
                  </button>
                );
              })}
            </div>
          ))}
        </div>
        <IconButton
          label="Add a round"
          icon={Plus}
          disabled={length >= LONGEST_HISTORY}
          onClick={() => both((moves) => `${moves}C`)}
        />
        <IconButton
          label="Remove the last round"
          icon={Undo2}
          disabled={length === 0}
          onClick={() => both((moves) => moves.slice(0, -1))}
        />
      </div>
    </fieldset>
  );
}
