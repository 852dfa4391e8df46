import { useQuery } from "@tanstack/react-query";
import { type LinkOptions, useNavigate } from "@tanstack/react-router";
import { type ReactNode, useMemo } from "react";
import { api, unwrap } from "@/api/client";
import { ChartCard } from "@/components/chart/chart-card";
import { targetOf } from "@/components/chart/marks";
import { Checkbox } from "@/components/ui/field";
import { useKeptState } from "@/hooks/use-kept-state";
import { matchRange } from "@/lib/format";
import { type CurveLine, curveFigure, curveRows } from "./curve-figure";

export type LinkedCurve = CurveLine<LinkOptions>;

type Props = { lines: LinkedCurve[]; filename: string; condition?: string; children?: ReactNode };

/** Cooperation against Random(α). A click on a mark follows its link. */
export function CurveCard({ lines, filename, condition, children }: Props) {
  const navigate = useNavigate();
  const [overlay, setOverlay] = useKeptState("curve.overlay", false);
  const [dots, setDots] = useKeptState("curve.dots", true);
  const literature = useQuery({
    queryKey: ["published-curves"],
    queryFn: () => unwrap(api.GET("/api/v1/published-curves")),
    staleTime: Number.POSITIVE_INFINITY,
  }).data;
  const published = overlay ? literature : undefined;
  const figure = useMemo(
    () => curveFigure(dots ? lines : lines.map((line) => ({ ...line, dots: [] })), published),
    [lines, dots, published],
  );
  const counts = lines.flatMap(({ points }) => points.flatMap(({ n }) => n || []));
  return (
    <ChartCard
      title="Cooperation curve"
      description={`Means with 95% intervals, n = ${matchRange(counts)} a point. On the grey diagonal an agent cooperates as often as its opponent. Click a mark for its matches.`}
      filename={filename}
      condition={condition}
      figure={figure}
      rows={() => curveRows(lines, published)}
      height="min(460px, 112vw)"
      onPick={(point) => {
        const target = targetOf<LinkOptions>(point);
        if (target) navigate(target);
      }}
    >
      <div className="flex flex-wrap gap-x-6 gap-y-2">
        {lines.some((line) => line.dots.length > 0) && (
          <Checkbox label="Single matches" checked={dots} onChange={setDots} />
        )}
        <Checkbox label="Published curves" checked={overlay} onChange={setOverlay} />
      </div>
      {published && (
        <p className="text-muted text-xs">
          Grey curves:{" "}
          <a href={published.url} target="_blank" rel="noreferrer" className="link">
            {published.credit}
          </a>
          . {published.conditions}
        </p>
      )}
      {children}
    </ChartCard>
  );
}
