import clsx from "clsx";

export const moveName = (move: string) => (move === "C" ? "Cooperate" : "Defect");

type Props = {
  move: string;
  /** The game's own word for the move. Its first letter stands in for C or D. */
  label?: string;
  /** Noise turned the chosen move into this one. */
  flipped?: boolean;
  /** It is sized in em: set the font size to scale it. */
  className?: string;
};

/** C is a blue circle and D an orange square, so that colour is never the only sign. */
export function MoveChip({ move, label, flipped, className = "text-xs" }: Props) {
  return (
    <span
      role="img"
      aria-label={`${label ?? moveName(move)}${flipped ? ", flipped by noise" : ""}`}
      className={clsx(
        "inline-grid size-[1.85em] shrink-0 select-none place-items-center font-semibold leading-none",
        move === "C"
          ? "rounded-full bg-cooperate text-on-cooperate"
          : "rounded-[0.3em] bg-defect text-on-defect",
        flipped && "outline-dashed outline-[0.12em] outline-ink outline-offset-1",
        className,
      )}
    >
      {label ? [...label][0]?.toUpperCase() : move}
    </span>
  );
}
