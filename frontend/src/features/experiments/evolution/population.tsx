import { useMemo } from "react";
import { ChartCard } from "@/components/chart/chart-card";
import { type Figure, lineLook, SHARE_AXIS } from "@/components/chart/figure";
import { percent } from "@/lib/format";
import type { Slice } from "../slice";

const MOST_IN_A_TOOLTIP = 10;

type Props = {
  title: string;
  description: string;
  file: string;
  condition: string;
  slice: Slice;
  /** Each agent's share by generation. */
  shares: Record<string, number[]>;
  simulated: boolean;
};

/** How many generations to draw: twice as many as it takes for every share to reach its last value. */
function worthDrawing(paths: number[][]): number {
  const moving = paths.map((path) =>
    path.findLastIndex((share) => Math.abs(share - (path.at(-1) ?? 0)) > 0.001),
  );
  return Math.max(11, 2 * Math.max(...moving) + 1);
}

export function Population({ title, description, file, condition, slice, shares, simulated }: Props) {
  const figure = useMemo((): Figure => {
    // By place among all players, so that an agent keeps its look when another leaves the population.
    const everyone = slice.results.players.map(({ slug }) => slug);
    const agents = Object.entries(shares).sort(([, a], [, b]) => (b.at(-1) ?? 0) - (a.at(-1) ?? 0));
    const shown = worthDrawing(Object.values(shares));
    return {
      x: { name: "Generation", min: 0, max: "dataMax", minInterval: 1 },
      y: { name: simulated ? "Share (personas simulated)" : "Share of the population", ...SHARE_AXIS },
      draw: (palette) => ({
        series: agents.map(([slug, path]) => ({
          type: "line",
          name: slice.nameOf(slug),
          data: [...path.slice(0, shown).entries()],
          ...lineLook(palette, everyone.indexOf(slug)),
          showSymbol: false,
          clip: false,
        })),
      }),
      tooltip(points) {
        const rows = points.map(({ seriesName, value }) => ({ seriesName, pair: value as [number, number] }));
        const largest = rows
          .filter(({ pair }) => pair[1] > 0)
          .sort((a, b) => b.pair[1] - a.pair[1])
          .slice(0, MOST_IN_A_TOOLTIP);
        return [
          `Generation ${rows[0]?.pair[0]}`,
          ...largest.map(({ seriesName, pair }) => `${seriesName}: ${percent(pair[1], 1)}`),
        ];
      },
    };
  }, [slice, shares, simulated]);
  const rows = () =>
    Object.entries(shares).flatMap(([agent, path]) =>
      path.map((share, generation) => ({ agent, generation, share })),
    );
  return (
    <ChartCard
      title={title}
      description={description}
      filename={slice.filename(file)}
      condition={condition}
      figure={figure}
      rows={rows}
      height={340}
    />
  );
}
