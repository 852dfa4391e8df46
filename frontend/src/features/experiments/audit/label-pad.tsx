import { useState } from "react";
import { MoveChip, moveName } from "@/components/moves/move-chip";
import { DOUBLE_CLICK_MS } from "@/components/ui/double-click";
import type { Label } from "./sample";

export const LABELS = ["C", "D", "N"] as const;

const nameOf = (label: Label) => (label === "N" ? "No move" : moveName(label));

export function LabelChip({ label, className = "text-xs" }: { label: Label; className?: string }) {
  if (label !== "N") return <MoveChip move={label} className={className} />;
  return (
    <span
      role="img"
      aria-label={nameOf(label)}
      className={`inline-grid size-[1.85em] shrink-0 select-none place-items-center rounded-[0.6em] border border-muted border-dashed font-semibold leading-none ${className}`}
    >
      N
    </span>
  );
}

type Props = {
  /** The game's words for the moves. Without them, no reply is shown and nothing can be pressed. */
  words: { cooperate: string; defect: string } | undefined;
  chosen: Label | null | undefined;
  onLabel: (label: Label) => void;
};

export function LabelPad({ words, chosen, onLabel }: Props) {
  // The next reply comes at once, so the second half of a double tap would label it unread.
  const [resting, setResting] = useState(false);
  function press(label: Label) {
    if (resting) return;
    setResting(true);
    setTimeout(() => setResting(false), DOUBLE_CLICK_MS);
    onLabel(label);
  }
  const hints = words && { C: `called “${words.cooperate}”`, D: `called “${words.defect}”`, N: "or unclear" };
  return (
    <div className="grid grid-cols-3 gap-2 sm:gap-3">
      {LABELS.map((label) => (
        // Not `disabled`, which would drop the keyboard's focus.
        <button
          key={label}
          type="button"
          aria-keyshortcuts={label}
          aria-pressed={chosen === label}
          aria-disabled={!words || resting}
          className="flex min-w-0 touch-manipulation flex-col items-center gap-1 rounded-lg border border-line-strong px-1 py-2.5 hover:bg-sunken aria-disabled:opacity-50 aria-pressed:border-accent aria-pressed:bg-accent-soft aria-pressed:ring-1 aria-pressed:ring-accent"
          onClick={() => press(label)}
        >
          <span aria-hidden className="flex">
            <LabelChip label={label} className="text-sm" />
          </span>
          <span className="font-semibold">{nameOf(label)}</span>
          <span className="wrap-anywhere min-h-4 text-muted text-xs">{hints?.[label]}</span>
        </button>
      ))}
    </div>
  );
}
