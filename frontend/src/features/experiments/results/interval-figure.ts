import type { Stat } from "@/api/experiments";
import { type Figure, LETTER_WIDTH, lineLook } from "@/components/chart/figure";
import { bars, errorBars, linesOf } from "@/components/chart/marks";
import { type Format, statLines } from "@/components/results/stat";
import { wrap } from "@/lib/wrap";

export type IntervalSeries = {
  /** Empty for a series that needs no legend. */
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
  /** A bar leads from zero to each mean. */
  barred?: boolean;
};

const LINE_HEIGHT = 14;

/** Row labels wrap, because they often differ only at the end: "TFT, framing named, noise 0.1". */
const labelLines = (row: string, width: number) => wrap(row, Math.max(14, (0.3 * width) / LETTER_WIDTH));

/** Means as dots with their intervals, a row for each thing measured. */
export function intervalFigure(options: Options): Figure {
  const { rows, series, x, rowTitle, format, lines = statLines, zeroLine, barred } = options;
  const marked = rows.map((_, row) => series.filter(({ stats }) => stats[row]?.mean != null));
  const mostMarks = Math.max(0, ...marked.map((each) => each.length));
  function place(row: number, one: IntervalSeries) {
    const together = marked[row] ?? [];
    return row + 0.5 + (0.7 * (together.indexOf(one) - (together.length - 1) / 2)) / mostMarks;
  }
  return {
    x: { ...x, axisLine: { onZero: false }, splitLine: { show: false } },
    y: { name: rowTitle, inverse: true, min: 0, max: rows.length, interval: 1 },
    trigger: "item",
    tooltip: linesOf,
    height(width) {
      const mostLines = Math.max(1, ...rows.map((row) => labelLines(row, width).length));
      return 100 + rows.length * (14 + Math.max(LINE_HEIGHT * mostLines, 9 * mostMarks));
    },
    draw: (palette, width) => ({
      legend: { itemWidth: 10, itemHeight: 10 },
      yAxis: {
        axisLabel: {
          customValues: rows.map((_, row) => row + 0.5),
          lineHeight: LINE_HEIGHT,
          formatter: (at: number) => labelLines(rows[Math.floor(at)] ?? "", width).join("\n"),
        },
      },
      series: series.flatMap((one, index) => {
        const { name, look, stats } = one;
        const { color, symbol } = lineLook(palette, look ?? index);
        const known = stats.flatMap((stat, row) =>
          stat && stat.mean !== null ? [{ stat, row, value: [stat.mean, place(row, one)] as const }] : [],
        );
        const data = known.map(({ stat, row, value }) => ({
          value: [...value],
          lines: [rows[row], name, ...lines(stat, format)].filter(Boolean),
        }));
        const intervals = known.flatMap(({ stat: { ci_low, ci_high }, value: [, y] }) =>
          ci_low === null || ci_high === null ? [] : [[ci_low, y, ci_high, y]],
        );
        const ends = data.map(({ value }) => value);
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
          ...(barred ? [bars(name, color, ends)] : []),
          errorBars(name, color, intervals),
        ];
      }),
    }),
  };
}
