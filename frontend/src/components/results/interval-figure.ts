import type { Stat } from "@/api/experiments";
import { type Figure, lineLook } from "@/components/chart/figure";
import { errorBars, linesOf } from "@/components/chart/marks";
import { type Format, statLines } from "./stat";

export type IntervalSeries = {
  /** Empty for a lone series, which needs no legend. */
  name: string;
  /** For `lineLook`. Left out, its position decides. */
  look?: number;
  /** By row. */
  stats: (Stat | undefined)[];
};

type Options = {
  rows: string[];
  series: IntervalSeries[];
  x: Figure["x"];
  rowTitle: string;
  format: Format;
  lines?: typeof statLines;
  zeroLine?: boolean;
};

// Row labels wrap, because they often differ only at the end: "TFT, framing named, noise 0.1".
const LABEL = { width: 150, lineHeight: 14, lettersALine: 20 };

export function intervalHeight(rows: string[], series: number): number {
  const lines = Math.ceil(Math.max(0, ...rows.map((row) => row.length)) / LABEL.lettersALine);
  return 100 + rows.length * Math.max(14 + LABEL.lineHeight * lines, 14 + 9 * series);
}

/** Means as dots with their intervals, a row for each thing measured. */
export function intervalFigure({
  rows,
  series,
  x,
  rowTitle,
  format,
  lines = statLines,
  zeroLine,
}: Options): Figure {
  const places = rows.map((_, row) => row + 0.5);
  const offset = (index: number) => 0.5 + (0.7 * (index - (series.length - 1) / 2)) / series.length;
  return {
    x: { ...x, axisLine: { onZero: false }, splitLine: { show: false } },
    y: {
      name: rowTitle,
      inverse: true,
      min: 0,
      max: rows.length,
      interval: 1,
      axisLabel: {
        customValues: places,
        width: LABEL.width,
        lineHeight: LABEL.lineHeight,
        overflow: "break",
        formatter: (place: number) => rows[Math.floor(place)] ?? "",
      },
    },
    trigger: "item",
    tooltip: linesOf,
    paperHeight: intervalHeight(rows, series.length) + 40,
    draw: (palette) => ({
      legend: { itemWidth: 10, itemHeight: 10 },
      series: series.flatMap(({ name, look, stats }, index) => {
        const { color, symbol } = lineLook(palette, look ?? index);
        const known = stats.flatMap((stat, row) =>
          stat && stat.mean !== null ? [{ stat, row, y: row + offset(index) }] : [],
        );
        const data = known.map(({ stat, row, y }) => ({
          value: [stat.mean, y],
          lines: [rows[row], name, ...lines(stat, format)].filter(Boolean),
        }));
        const bars = known.flatMap(({ stat: { ci_low, ci_high }, y }) =>
          ci_low === null || ci_high === null ? [] : [[ci_low, y, ci_high, y]],
        );
        return [
          {
            type: "scatter",
            name,
            data,
            color,
            symbol,
            symbolSize: 8,
            itemStyle: { opacity: 1 },
            z: 3,
            clip: false,
            markLine: zeroLine
              ? {
                  silent: true,
                  symbol: "none",
                  label: { show: false },
                  lineStyle: { color: palette.muted },
                  data: [{ xAxis: 0 }],
                }
              : undefined,
          },
          errorBars(name, color, bars),
        ];
      }),
    }),
  };
}
