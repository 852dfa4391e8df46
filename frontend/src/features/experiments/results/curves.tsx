import { linkOptions } from "@tanstack/react-router";
import { useMemo } from "react";
import { CurveCard, type LinkedCurve } from "@/components/results/curve-card";
import type { Slice } from "../slice";
import { LeftOut, MOST_LINES } from "./cells";

const MOST_WITH_DOTS = 6;

export function Curves({ slice }: { slice: Slice }) {
  const curves = useMemo(
    () =>
      slice.results.curves.filter(
        (curve) => slice.holds(curve) && curve.points.length > 1 && curve.points.some(({ n }) => n > 0),
      ),
    [slice],
  );
  const lines = useMemo(
    () =>
      curves.slice(0, MOST_LINES).map((curve): LinkedCurve => {
        const groups = curves.length <= MOST_WITH_DOTS ? slice.groupsOf(curve) : [];
        return {
          name: slice.labelOf(curve),
          look: slice.lookOf(curve),
          points: curve.points.map((point) => ({
            ...point,
            target: slice.matchesOf(curve, point.opponents),
          })),
          dots: curve.points.flatMap(({ alpha, opponents }) =>
            groups
              .flatMap((group) => (opponents.includes(group.opponent) ? group.dots : []))
              .map(({ match, cooperation }) => ({
                alpha,
                cooperation,
                match,
                target: linkOptions({ to: "/matches/$id", params: { id: String(match) } }),
              })),
          ),
        };
      }),
    [curves, slice],
  );
  if (lines.length === 0) return null;
  return (
    <CurveCard lines={lines} filename={slice.filename("curve")} condition={slice.condition}>
      <LeftOut shown={MOST_LINES} total={curves.length} />
    </CurveCard>
  );
}
