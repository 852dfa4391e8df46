import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { api, unwrap } from "@/api/client";
import { analysisOf, type Experiment, type Results } from "@/api/experiments";
import { ChartCard } from "@/components/chart/chart-card";
import { type Figure, lineLook, SHARE_AXIS } from "@/components/chart/figure";
import { band, type Datum } from "@/components/chart/marks";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Select } from "@/components/ui/select";
import { matchRange, number, percent } from "@/lib/format";
import type { Slice } from "../slice";
import { useChoices } from "../use-choices";
import { LeftOut, MOST_LINES } from "./cells";

type Timeline = Results["timelines"][number];

function binsOf(timeline: Timeline) {
  return timeline.mean.map((mean, at) => ({
    first_round: timeline.first_round[at] ?? 0,
    last_round: timeline.last_round[at] ?? 0,
    mean,
    ci_low: timeline.ci_low[at],
    ci_high: timeline.ci_high[at],
    n: timeline.n[at],
  }));
}

function timelineFigure(slice: Slice, timelines: Timeline[]): Figure {
  return {
    x: { name: "Round", min: 0, max: "dataMax", minInterval: 1 },
    y: { name: "Cooperation", ...SHARE_AXIS },
    tooltip: (points) => [...new Set(points.flatMap((point) => (point.data as Datum).lines ?? []))],
    draw: (palette) => ({
      series: timelines.flatMap((timeline) => {
        const name = slice.labelOf(timeline);
        const look = lineLook(palette, slice.lookOf(timeline));
        const bins = binsOf(timeline).map((bin) => ({ ...bin, x: (bin.first_round + bin.last_round) / 2 }));
        const data = bins.map(({ x, first_round, last_round, mean, ci_low, ci_high, n }) => ({
          value: [x, mean],
          lines: [
            first_round === last_round ? `Round ${first_round}` : `Rounds ${first_round} to ${last_round}`,
            `${name}: ${percent(mean)}${ci_low == null ? "" : ` (${percent(ci_low)} to ${percent(ci_high)})`}, n = ${number(n)}`,
          ],
        }));
        return [
          { type: "line", name, data, ...look, showSymbol: bins.length <= 20, clip: false },
          band(
            name,
            look.color,
            bins.map(({ x, mean, ci_low, ci_high }) => [x, ci_low ?? mean, ci_high ?? mean]),
            Math.min(0.14, 0.4 / timelines.length), // many bands at full strength would bury the lines
          ),
        ];
      }),
    }),
  };
}

export function OverRounds({ experiment, slice }: { experiment: Experiment; slice: Slice }) {
  const [choices, choose] = useChoices();
  const opponents = [...new Set(slice.groups.map(({ opponent }) => opponent))].sort(slice.inOrder);
  const opponent = opponents.find((slug) => slug === choices.against);
  const query = { opponent, level: slice.level };
  const against = useQuery({
    ...analysisOf(experiment, "timelines", query, 3000),
    enabled: opponent !== undefined,
    queryFn: async ({ signal }) =>
      (
        await unwrap(
          api.GET("/api/v1/experiments/{id}/timelines", {
            signal,
            params: { path: { id: experiment.id }, query },
          }),
        )
      ).items,
  });
  const source = opponent ? against.data : slice.results.timelines;
  const timelines = useMemo(() => source?.filter(slice.holds) ?? [], [source, slice]);
  const figure = useMemo(() => timelineFigure(slice, timelines.slice(0, MOST_LINES)), [slice, timelines]);
  return (
    <ChartCard
      title="Cooperation over rounds"
      description={`Against ${opponent ? slice.nameOf(opponent) : "all opponents"}. Means with 95% bands, n = ${matchRange(timelines.flatMap(({ n }) => n))} a round.`}
      filename={slice.filename("over-rounds")}
      condition={[slice.condition, opponent && `against ${slice.nameOf(opponent)}`]
        .filter(Boolean)
        .join(", ")}
      figure={figure}
      height={360}
      rows={() =>
        timelines.flatMap((timeline) =>
          binsOf(timeline).map((bin) => ({ ...slice.columnsOf(timeline), opponent, ...bin })),
        )
      }
    >
      {opponent && against.error && <Notice tone="danger">{against.error.message}</Notice>}
      <LeftOut shown={MOST_LINES} total={timelines.length} />
      {opponents.length > 1 && (
        <Field label="Against" className="w-52">
          <Select value={opponent ?? ""} onChange={(slug) => choose({ against: slug || undefined })}>
            <option value="">All opponents</option>
            {opponents.map((slug) => (
              <option key={slug} value={slug}>
                {slice.nameOf(slug)}
              </option>
            ))}
          </Select>
        </Field>
      )}
    </ChartCard>
  );
}
