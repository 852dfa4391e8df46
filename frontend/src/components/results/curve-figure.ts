import type { SeriesOption } from "echarts";
import type { Schemas } from "@/api/client";
import { type Figure, lineLook, SHARE_AXIS } from "@/components/chart/figure";
import { type Datum, errorBars, linesOf } from "@/components/chart/marks";
import type { Palette } from "@/components/chart/palette";
import { number, percent } from "@/lib/format";
import { statColumns, statLines } from "./stat";

export type CurveLine<Target> = {
  name: string;
  /** For `lineLook`. Left out, its position decides. */
  look?: number;
  points: (Schemas["CurvePoint"] & { target: Target })[];
  /** Single matches. */
  dots: { alpha: number; cooperation: number; match: number; target: Target }[];
};

type Published = Schemas["PublishedCurves"];

const share = (value: number | null | undefined) => percent(value, 1);

// Spread sideways by the golden ratio, which is even and the same at every drawing.
const scatter = (index: number) => (((index * 0.618034) % 1) - 0.5) * 0.03;

function ownSeries<Target>(
  { name, points, dots }: CurveLine<Target>,
  index: number,
  palette: Palette,
): SeriesOption[] {
  const look = lineLook(palette, index);
  const known = points.flatMap((point) => (point.mean === null ? [] : [{ ...point, mean: point.mean }]));
  const means = known.map(
    (point): Datum<Target> => ({
      value: [point.alpha, point.mean],
      lines: [name, `Against α = ${number(point.alpha, 4)}`, ...statLines(point, share)],
      target: point.target,
    }),
  );
  const matches = dots.map(
    ({ alpha, cooperation, match, target }, at): Datum<Target> => ({
      value: [alpha + scatter(at), cooperation],
      lines: [`Match ${match}`, name, `${share(cooperation)} against α = ${number(alpha, 4)}`],
      target,
    }),
  );
  const bars = known.flatMap(({ alpha, ci_low, ci_high }) =>
    ci_low === null || ci_high === null ? [] : [[alpha, ci_low, alpha, ci_high]],
  );
  return [
    { type: "line", name, data: means, ...look, symbolSize: 9, z: 4, clip: false },
    errorBars(name, look.color, bars),
    {
      type: "scatter",
      name,
      data: matches,
      color: look.color,
      symbolSize: 5,
      itemStyle: { opacity: 0.3 },
      clip: false,
    },
  ];
}

function publishedSeries({ curves, credit }: Published, palette: Palette): SeriesOption[] {
  return curves.map(({ model, points }, index) => ({
    ...lineLook(palette, index),
    type: "line",
    // The credit is in the name, so that it stays with a downloaded figure.
    name: `${model} (${credit.split(",")[0]} et al.)`,
    color: palette.muted,
    symbol: ["emptyCircle", "emptyRect", "emptyTriangle"][index % 3],
    symbolSize: 6,
    lineStyle: { width: 1, type: "dashed" },
    data: points.map(({ alpha, mean }) => ({
      value: [alpha, mean],
      lines: [model, `${share(mean)} against α = ${alpha}`, credit],
    })),
  }));
}

/** Draws cooperation against the opponent's α, with published curves if they are given. */
export function curveFigure<Target>(lines: CurveLine<Target>[], published?: Published): Figure {
  const ticks = [0, 0.25, 0.5, 0.75, 1];
  return {
    // A little wider than 0 to 1, to leave room for the dots at either end.
    x: {
      name: "Opponent’s chance of cooperating, α",
      min: -0.03,
      max: 1.03,
      axisLabel: { customValues: ticks },
      axisTick: { customValues: ticks },
    },
    y: { name: "Cooperation", ...SHARE_AXIS },
    trigger: "item",
    tooltip: linesOf,
    draw: (palette) => ({
      series: [
        {
          type: "line",
          data: [
            [0, 0],
            [1, 1],
          ],
          silent: true,
          symbol: "none",
          lineStyle: { color: palette.lineStrong, width: 1 },
        },
        ...lines.flatMap((line, index) => ownSeries(line, line.look ?? index, palette)),
        ...(published ? publishedSeries(published, palette) : []),
      ],
    }),
  };
}

/** The numbers of `curveFigure`, as rows for its CSV. */
export function curveRows<Target>(lines: CurveLine<Target>[], published?: Published) {
  return [
    ...lines.flatMap(({ name, points }) =>
      points.map((point) => ({ curve: name, alpha: point.alpha, ...statColumns(point) })),
    ),
    ...(published?.curves ?? []).flatMap(({ model, points }) =>
      points.map((point) => ({ curve: model, ...point, source: published?.credit })),
    ),
  ];
}
