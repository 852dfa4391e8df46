import clsx from "clsx";
import { type KeyboardEvent, useId, useLayoutEffect, useRef, useState } from "react";
import { MoveChip, moveName } from "@/components/moves/move-chip";
import { useWidth } from "@/hooks/use-width";

export type Ribbon = {
  name: string;
  moves: string;
  /** The moves before noise. */
  chosen?: string;
  /** Drawn smaller, for comparison. */
  aside?: boolean;
};

type Props = {
  ribbons: Ribbon[];
  /** Empty places are drawn up to this round. */
  length?: number;
  /** The round that is marked and kept in view, counted from 1; 0 for none. */
  current: number;
  /** A click, or Enter. */
  onOpen: (round: number) => void;
  /** A line is drawn before this round. */
  branchAt?: number;
  /** The rounds in which the ribbons for comparison differ from the others. */
  differing?: number[];
  large?: boolean;
};

const COLUMN_EM = 2.4;
const SPARE_COLUMNS = 8;
const KEY_STEPS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageUp: -10,
  PageDown: 10,
  Home: -Infinity,
  End: Infinity,
};

/** A line sets the ribbons for comparison off from the others. */
const ruleAbove = (ribbons: Ribbon[], row: number) =>
  ribbons[row]?.aside && !ribbons[row - 1]?.aside && "border-line-strong border-t";

/** Moves side by side, a column a round. Only the columns in view exist, so any length stays smooth. */
export function MoveRibbons({ ribbons, length = 0, current, onOpen, branchAt, differing, large }: Props) {
  const id = useId();
  const frame = useRef<HTMLDivElement>(null);
  const scroller = useRef<HTMLDivElement>(null);
  const [left, setLeft] = useState(0);
  const [browsed, setBrowsed] = useState<number>();
  const fontSize = useWidth(frame) > 600 && large ? 22 : 13;
  const column = fontSize * COLUMN_EM;
  const fitting = Math.floor(useWidth(scroller) / column);
  const played = Math.max(0, ...ribbons.map((ribbon) => ribbon.moves.length));
  const total = Math.max(played, length);
  const marked = Math.min(played, browsed ?? current);

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box) return;
    // The marked round stands at the right, with as many whole rounds of its past as fit.
    box.scrollLeft = (Math.min(marked + 1, total) - fitting) * column;
    setLeft(box.scrollLeft);
  }, [marked, total, fitting, column]);

  function onKeyDown(event: KeyboardEvent) {
    const step = KEY_STEPS[event.key];
    if (step) setBrowsed(Math.max(1, Math.min(played, marked + step)));
    else if (event.key === "Enter" && marked) onOpen(marked);
    else return;
    event.preventDefault();
  }

  const first = Math.max(1, Math.floor(left / column) - SPARE_COLUMNS);
  const last = Math.min(total, Math.ceil((left + window.innerWidth) / column) + SPARE_COLUMNS);
  const rounds = Array.from({ length: Math.max(0, last - first + 1) }, (_, index) => first + index);

  return (
    <div ref={frame} className="flex min-w-0 gap-[0.8em]" style={{ fontSize }}>
      <div aria-hidden className="max-w-[min(11em,30%)] shrink-0 font-medium">
        <div className="h-[1.9em] content-center font-normal text-muted">
          <span className="text-[0.85em]">Round</span>
        </div>
        {ribbons.map((ribbon, row) => (
          <div
            key={row}
            className={clsx(
              "h-[2.4em] content-center truncate",
              ribbon.aside && "font-normal text-muted",
              ruleAbove(ribbons, row),
            )}
          >
            {ribbon.name}
          </div>
        ))}
      </div>
      <div
        ref={scroller}
        role="listbox"
        aria-label="Moves by round. Arrow keys choose a round and Enter opens it."
        aria-orientation="horizontal"
        aria-busy={played === 0}
        aria-activedescendant={marked >= first && marked <= last ? `${id}-${marked}` : undefined}
        tabIndex={0}
        className="relative min-w-0 flex-1 overflow-x-auto overflow-y-hidden rounded-md [scrollbar-width:thin]"
        style={{ height: fontSize * (2.1 + COLUMN_EM * ribbons.length) + 10 }}
        onScroll={({ currentTarget }) => setLeft(currentTarget.scrollLeft)}
        onKeyDown={onKeyDown}
        onBlur={() => setBrowsed(undefined)}
      >
        <div className="h-px" style={{ width: (total + 2) * column }} />
        {branchAt && (
          <div
            className="absolute inset-y-0 border-accent border-l-2 border-dashed"
            style={{ left: (branchAt - 1) * column - 1 }}
          />
        )}
        {rounds.map((round) => {
          const place = { left: (round - 1) * column, width: column };
          const differs = differing?.includes(round);
          const cells = <Cells ribbons={ribbons} round={round} markedRound={marked} differs={differs} />;
          if (round > played) {
            return (
              <div key={round} aria-hidden className="absolute top-0" style={place}>
                {cells}
              </div>
            );
          }
          const moves = ribbons.map(({ name, moves }) => `${name}: ${moveName(moves.charAt(round - 1))}`);
          return (
            // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the listbox takes the keys
            <div
              key={round}
              id={`${id}-${round}`}
              role="option"
              aria-selected={round === marked}
              aria-label={`Round ${round}. ${moves.join(". ")}${differs ? ". Differs from the original" : ""}`}
              className={clsx(
                "absolute top-0 cursor-pointer rounded-[0.45em] pb-[0.15em] hover:bg-sunken aria-selected:shadow-[inset_0_0_0_1px_var(--line-strong)]",
                differs ? "bg-accent-soft" : "aria-selected:bg-sunken",
              )}
              style={place}
              onClick={() => onOpen(round)}
            >
              {cells}
            </div>
          );
        })}
      </div>
    </div>
  );
}

type CellsProps = { ribbons: Ribbon[]; round: number; markedRound: number; differs?: boolean };

function Cells({ ribbons, round, markedRound, differs }: CellsProps) {
  const marked = round === markedRound;
  const crowded = round > 999 && Math.abs(round - markedRound) === 1;
  return (
    <>
      <div className={clsx("grid h-[1.9em] place-content-center", marked ? "font-semibold" : "text-muted")}>
        <span className="text-[0.8em] tabular-nums">
          {(marked || round === 1 || (round % 5 === 0 && !crowded)) && round}
        </span>
      </div>
      {ribbons.map(({ moves, chosen, aside }, row) => {
        const move = moves[round - 1];
        return (
          <div
            key={row}
            className={clsx("relative grid h-[2.4em] place-items-center", ruleAbove(ribbons, row))}
          >
            {differs && ruleAbove(ribbons, row) && (
              <span className="absolute -top-[0.35em] bg-accent-soft px-[0.15em] font-semibold text-accent leading-[0.7]">
                ≠
              </span>
            )}
            {move ? (
              <MoveChip
                move={move}
                flipped={(chosen?.[round - 1] ?? move) !== move}
                className={clsx(marked && "motion-safe:animate-arrive", aside && "text-[0.75em]")}
              />
            ) : (
              <span className="size-[0.35em] rounded-full bg-line" />
            )}
          </div>
        );
      })}
    </>
  );
}
