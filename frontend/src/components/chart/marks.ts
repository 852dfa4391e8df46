/** Marks that several charts share. Each datum carries its own tooltip and where a click on it leads. */
import type { CustomSeriesOption } from "echarts";
import type { Point } from "./figure";

export type Datum<Target = unknown> = { value: number[]; lines: string[]; target?: Target };

/** The tooltip lines that the first of these points carries. */
export const linesOf = ([point]: Point[]) => (point?.data as Datum | undefined)?.lines ?? [];
/** Where a click on a point leads, if anywhere. */
export const targetOf = <Target>(point: Point) => (point.data as Datum<Target> | undefined)?.target;

/** Capped lines, each from one point to another: [x1, y1, x2, y2]. */
export function errorBars(name: string, color: string | undefined, ends: number[][]): CustomSeriesOption {
  return {
    type: "custom",
    name,
    color,
    silent: true,
    encode: { x: [0, 2], y: [1, 3] },
    data: ends,
    renderItem(_params, api) {
      const [x1 = 0, y1 = 0] = api.coord([api.value(0), api.value(1)]);
      const [x2 = 0, y2 = 0] = api.coord([api.value(2), api.value(3)]);
      const [dx, dy] = api.value(0) === api.value(2) ? [3.5, 0] : [0, 3.5];
      const cap = (x: number, y: number) => [
        [x - dx, y - dy],
        [x + dx, y + dy],
        [x, y],
      ];
      return {
        type: "polyline",
        shape: { points: [...cap(x1, y1), [x2, y2], ...cap(x2, y2)] },
        style: { stroke: color, lineWidth: 1.25, fill: "none" },
      };
    },
  };
}

/** Pale level bars, each from x = 0 to a point: [x, y]. */
export function bars(name: string, color: string | undefined, ends: number[][]): CustomSeriesOption {
  return {
    type: "custom",
    name,
    color,
    silent: true,
    data: ends,
    renderItem(_params, api) {
      const [start = 0, y = 0] = api.coord([0, api.value(1)]);
      const [end = 0] = api.coord([api.value(0), api.value(1)]);
      return {
        type: "rect",
        shape: { x: start, y: y - 8, width: end - start, height: 16 },
        style: { fill: color, opacity: 0.28 },
      };
    },
  };
}

/** A shaded interval along a line, from [x, low, high] in the order of x. */
export function band(
  name: string,
  color: string | undefined,
  spans: number[][],
  opacity: number,
): CustomSeriesOption {
  const outline = [
    ...spans.map(([x, low]) => [x, low]),
    ...spans.toReversed().map(([x, , high]) => [x, high]),
  ];
  return {
    type: "custom",
    name,
    color,
    silent: true,
    tooltip: { show: false },
    data: spans.slice(0, 1),
    renderItem: (_params, api) => ({
      type: "polygon",
      shape: { points: outline.map((point) => api.coord(point as number[])) },
      style: { fill: color, opacity },
    }),
  };
}
