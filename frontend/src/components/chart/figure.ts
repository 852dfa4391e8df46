import type { DefaultLabelFormatterCallbackParams, EChartsOption } from "echarts";
import type { XAXisOption, YAXisOption } from "echarts/types/dist/shared";
import type { Palette } from "./palette";

/** What the pointer is over. */
export type Point = DefaultLabelFormatterCallbackParams;

/** A chart, apart from its colours, so that it can be drawn for either theme and for paper. */
export type Figure = {
  /** An axis is a value axis unless it says otherwise. */
  x: XAXisOption & { name: string };
  y: YAXisOption & { name: string };
  /**
   * The series, and anything else that ECharts should know at this width. Named series enter the legend,
   * and what it says of an axis is added to `x` or `y`.
   */
  draw: (palette: Palette, width: number) => EChartsOption;
  /** Lines of plain text, the first a heading. An `axis` trigger gives a point per series. */
  tooltip: (points: Point[]) => string[];
  trigger?: "axis" | "item";
  /** For a figure that grows with its rows, on the screen and in a download. */
  height?: (width: number) => number;
};

/** Of an axis label, in pixels and on the wide side. */
export const LETTER_WIDTH = 7;

const DASHES = ["solid", "dashed", "dotted"] as const;
const SYMBOLS = ["circle", "rect", "triangle", "diamond"];

/** The look of the nth line: its colour, dash and symbol all differ, so that it survives greyscale. */
export function lineLook(palette: Palette, index: number) {
  return {
    color: palette.series[index % palette.series.length],
    symbol: SYMBOLS[index % SYMBOLS.length],
    symbolSize: 7,
    lineStyle: { width: 2, type: DASHES[index % DASHES.length] },
  };
}

/** For an axis of shares. */
export const SHARE_AXIS = {
  min: 0,
  max: 1,
  interval: 0.25,
  axisLabel: { formatter: (share: number) => `${Math.round(share * 100)}%` },
};
