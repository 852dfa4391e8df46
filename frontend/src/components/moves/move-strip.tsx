import { memo } from "react";
import { plural } from "@/lib/format";

const MOST_BARS = 400;

/** Bars for the share of C above a midline and of D below it. Long matches put several rounds in a bar. */
function stripPaths(moves: string, length: number) {
  const size = Math.ceil(length / MOST_BARS);
  const paths = { C: "", D: "" };
  for (let start = 0; start < moves.length; start += size) {
    const bar = moves.slice(start, start + size);
    const share = bar.replaceAll("D", "").length / bar.length;
    if (share > 0) paths.C += `M${start} 1h${bar.length}v${-share.toFixed(2)}H${start}z`;
    if (share < 1) paths.D += `M${start} 1h${bar.length}v${+(1 - share).toFixed(2)}H${start}z`;
  }
  return paths;
}

type Props = {
  moves: string;
  /** Rounds across the full width. */
  length?: number;
  className?: string;
};

/** A whole match from one seat at a glance, like a trace: C runs high and D runs low. */
export const MoveStrip = memo(function MoveStrip({ moves, length = 0, className = "h-3 w-full" }: Props) {
  const width = Math.max(1, length, moves.length);
  const paths = stripPaths(moves, width);
  return (
    <svg
      role="img"
      aria-label={`Cooperated in ${moves.replaceAll("D", "").length} of ${plural(moves.length, "round")}`}
      viewBox={`0 0 ${width} 2`}
      preserveAspectRatio="none"
      shapeRendering="crispEdges"
      className={`rounded-xs bg-sunken ${className}`}
    >
      <path d={paths.C} className="fill-cooperate" />
      <path d={paths.D} className="fill-defect" />
    </svg>
  );
});
