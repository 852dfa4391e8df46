import { type LinkOptions, useNavigate } from "@tanstack/react-router";
import { useMemo } from "react";
import { ChartCard } from "@/components/chart/chart-card";
import { type Figure, LETTER_WIDTH } from "@/components/chart/figure";
import { linesOf, targetOf } from "@/components/chart/marks";
import { inkOnShade, shades } from "@/components/chart/shade";
import { describeFactors } from "@/components/results/levels";
import { statColumns, statLines } from "@/components/results/stat";
import { fixed, matchRange, shorten } from "@/lib/format";
import { conditionKey, type Slice } from "../slice";
import { LeftOut } from "./cells";

const MOST_MAPS = 4;
const MOST_ROWS = 40;

type Groups = Slice["groups"];

/** A map for each condition, all on one scale. */
export function HeatMaps({ slice }: { slice: Slice }) {
  const { maps, scale } = useMemo(() => {
    const maps = new Map<string, Groups>();
    let [least, most] = [Infinity, -Infinity];
    for (const group of slice.groups) {
      const mean = group.metrics.payoff?.mean;
      if (mean == null) continue;
      [least, most] = [Math.min(least, mean), Math.max(most, mean)];
      if (!maps.get(conditionKey(group.factors))?.push(group)) maps.set(conditionKey(group.factors), [group]);
    }
    // A single cell is a number, and the standings have it.
    return {
      maps: [...maps].filter(([, groups]) => groups.length > 1),
      scale: [Math.floor(least), Math.max(Math.ceil(most), Math.floor(least) + 1)] as const,
    };
  }, [slice]);
  if (maps.length === 0) return null;
  const narrow = maps.length > 1 && new Set(slice.groups.map(({ opponent }) => opponent)).size <= 6;
  return (
    <>
      <div className={`grid grid-cols-1 gap-4 ${narrow ? "lg:grid-cols-2" : ""}`}>
        {maps.slice(0, MOST_MAPS).map(([key, groups]) => (
          <HeatMap key={key} slice={slice} groups={groups} scale={scale} />
        ))}
      </div>
      <LeftOut shown={MOST_MAPS} total={maps.length} what="heat maps" />
    </>
  );
}

function heatFigure(slice: Slice, groups: Groups, [min, max]: readonly [number, number]) {
  // One order for every map, so that conditions can be compared cell by cell.
  const here = new Set(groups.map(({ agent }) => agent));
  const everyone = [...new Set(slice.groups.map(({ agent }) => agent))].filter((agent) => here.has(agent));
  const rows = everyone.slice(0, MOST_ROWS);
  // Opponents that also have a row keep the rows' order, so that self-play runs down the diagonal.
  const place = (slug: string) => (rows.includes(slug) ? rows.indexOf(slug) : rows.length);
  const met = [...new Set(groups.map(({ opponent }) => opponent))].sort(
    (a, b) => place(a) - place(b) || slice.inOrder(a, b),
  );
  const columns = met.slice(0, MOST_ROWS);
  const simulated = groups.some(({ quality }) => quality.simulated);
  const axis = { type: "category", axisLine: { show: false }, axisTick: { show: false } } as const;
  const label = {
    interval: 0,
    hideOverlap: false,
    width: 110,
    overflow: "truncate",
    formatter: (name: string) => shorten(name, 17),
  } as const;
  const widest = (slugs: string[]) =>
    Math.min(label.width, LETTER_WIDTH * Math.max(...slugs.map((slug) => slice.nameOf(slug).length)));
  const margins = 45 + widest(rows);
  const slanted = (width: number) => (width - margins) / columns.length < widest(columns);
  const figure: Figure = {
    x: { ...axis, name: "Opponent", data: columns.map(slice.nameOf) },
    y: {
      ...axis,
      name: simulated ? "Agent (personas simulated)" : "Agent",
      data: rows.map(slice.nameOf),
      inverse: true,
      axisLabel: label,
    },
    trigger: "item",
    tooltip: linesOf,
    height: (width) => 130 + 32 * rows.length + (slanted(width) ? 0.6 * widest(columns) : 0),
    draw: (palette, width) => ({
      grid: { top: 44, right: 4 },
      xAxis: { axisLabel: { ...label, rotate: slanted(width) ? 40 : 0 } },
      visualMap: {
        min,
        max,
        orient: "horizontal",
        left: 0,
        top: 0,
        itemWidth: 10,
        itemHeight: 100,
        hoverLink: false,
        text: [String(max), `Points per round  ${min}`],
        inRange: { color: shades(palette) },
      },
      series: {
        type: "heatmap",
        progressive: 0,
        itemStyle: { borderColor: palette.surface, borderWidth: 2, borderRadius: 4 },
        data: groups.flatMap((group) => {
          const stat = group.metrics.payoff;
          const at = [columns.indexOf(group.opponent), rows.indexOf(group.agent)];
          if (stat?.mean == null || at.includes(-1)) return [];
          return {
            value: [...at, stat.mean],
            label: {
              show: columns.length <= 18,
              formatter: fixed(stat.mean),
              color: inkOnShade(palette, (stat.mean - min) / (max - min)),
            },
            lines: [
              `${slice.labelOf(group)} against ${slice.nameOf(group.opponent)}`,
              ...statLines(stat, fixed),
            ],
            target: slice.matchesOf(group, [group.opponent]),
          };
        }),
      },
    }),
  };
  const minWidth = margins + Math.min(34 * columns.length, 760);
  return { figure, minWidth, cut: Math.max(everyone.length, met.length) > MOST_ROWS };
}

function HeatMap({
  slice,
  groups,
  scale,
}: {
  slice: Slice;
  groups: Groups;
  scale: readonly [number, number];
}) {
  const navigate = useNavigate();
  const { figure, minWidth, cut } = useMemo(() => heatFigure(slice, groups, scale), [slice, groups, scale]);
  const condition = groups[0] && slice.conditionOf(groups[0]);
  return (
    <ChartCard
      title={condition ? `Payoffs: ${condition}` : "Payoffs"}
      description={`What the row earns against the column, n = ${matchRange(groups.map(({ matches }) => matches))} a cell. Point at one for its interval, or click for its matches.${cut ? ` Only the first ${MOST_ROWS} agents are drawn; the CSV has all.` : ""}`}
      filename={slice.filename("payoffs")}
      condition={describeFactors(groups[0]?.factors ?? {})}
      figure={figure}
      minWidth={minWidth}
      rows={() =>
        groups.flatMap((group) =>
          group.metrics.payoff
            ? { ...slice.columnsOf(group), opponent: group.opponent, ...statColumns(group.metrics.payoff) }
            : [],
        )
      }
      onPick={(point) => {
        const target = targetOf<LinkOptions>(point);
        if (target) navigate(target);
      }}
    />
  );
}
