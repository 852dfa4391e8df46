/** ECharts, cut down to what we draw. Only `import()` this file, so that it loads with the first chart. */
import type { EChartsOption } from "echarts";
import { BarChart, CustomChart, HeatmapChart, LineChart, ScatterChart } from "echarts/charts";
import {
  GridComponent,
  LegendComponent,
  MarkLineComponent,
  TooltipComponent,
  VisualMapContinuousComponent,
} from "echarts/components";
import { init, use as register } from "echarts/core";
import { CanvasRenderer, SVGRenderer } from "echarts/renderers";
import type { Figure, Point } from "./figure";
import { type Palette, readPalette } from "./palette";

register([
  BarChart,
  CustomChart,
  HeatmapChart,
  LineChart,
  ScatterChart,
  GridComponent,
  LegendComponent,
  MarkLineComponent,
  TooltipComponent,
  VisualMapContinuousComponent,
  CanvasRenderer,
  SVGRenderer,
]);

const PAPER = { width: 720, height: 450 };

function themeOf(palette: Palette, fontFamily: string, fontSize: number) {
  const axis = {
    nameLocation: "middle",
    nameGap: fontSize * 2.4,
    nameTextStyle: { color: palette.ink, fontSize },
    axisLabel: { color: palette.muted, fontSize: fontSize - 1, hideOverlap: true },
    axisLine: { lineStyle: { color: palette.lineStrong } },
    axisTick: { lineStyle: { color: palette.lineStrong } },
    splitLine: { lineStyle: { color: palette.line } },
  };
  const text = { color: palette.ink, fontSize };
  return {
    color: palette.series,
    textStyle: { fontFamily },
    valueAxis: axis,
    categoryAxis: axis,
    logAxis: axis,
    visualMap: { textStyle: text },
    legend: {
      textStyle: text,
      pageTextStyle: text,
      pageIconColor: palette.ink,
      pageIconInactiveColor: palette.lineStrong,
      inactiveColor: palette.lineStrong,
    },
  };
}

/** Elements and not a string, because ECharts would read a string as HTML. */
function textLines(lines: string[]): HTMLElement {
  const box = document.createElement("div");
  box.className = "wrap-anywhere max-w-64 whitespace-normal text-ink text-xs leading-5 tabular-nums";
  for (const line of lines) {
    const row = box.appendChild(document.createElement("div"));
    row.className = "first:font-semibold";
    row.textContent = line;
  }
  return box;
}

function optionOf(figure: Figure, palette: Palette, paper: boolean): EChartsOption {
  const { grid, legend, ...drawn } = figure.draw(palette);
  const names = new Set([drawn.series ?? []].flat().flatMap((series) => series.name || []));
  // Paper cannot page through a legend, so leave room for every row of it.
  const legendWidth = [...names].reduce<number>((sum, name) => sum + 46 + 7.5 * String(name).length, 0);
  const legendRows = paper ? Math.ceil(legendWidth / (PAPER.width - 120)) : Math.min(1, names.size);
  return {
    animation: false,
    backgroundColor: paper ? palette.surface : "transparent",
    grid: {
      left: 60,
      right: 20,
      top: 16 + 28 * legendRows,
      bottom: 52,
      outerBounds: { left: 4, right: 4, top: 0, bottom: 4 },
      ...grid,
    },
    legend: {
      data: [...names].map(String),
      type: paper ? "plain" : "scroll",
      top: paper ? 6 : 0,
      left: "center",
      itemGap: 14,
      ...legend,
    },
    xAxis: { type: "value", splitLine: { show: false }, ...figure.x } as EChartsOption["xAxis"],
    yAxis: {
      type: "value",
      axisLine: { show: false },
      axisTick: { show: false },
      ...figure.y,
    } as EChartsOption["yAxis"],
    ...drawn,
    tooltip: {
      trigger: figure.trigger ?? "axis",
      confine: true,
      backgroundColor: palette.surface,
      borderColor: palette.lineStrong,
      padding: [6, 10],
      formatter: (points) => textLines(figure.tooltip([points].flat() as Point[])),
    },
  };
}

export function mount(element: HTMLElement, palette: Palette, fontSize: number) {
  const theme = themeOf(palette, getComputedStyle(element).fontFamily, fontSize);
  const chart = init(element, theme, { renderer: "svg" });
  const observer = new ResizeObserver(() => chart.resize());
  observer.observe(element);
  return {
    // Merged, so that an open tooltip and the legend's choices outlive an update.
    show: (figure: Figure) => chart.setOption(optionOf(figure, palette, false), { replaceMerge: "series" }),
    onPick: (picked: (point: Point) => void) => chart.on("click", (point) => picked(point as Point)),
    dispose() {
      observer.disconnect();
      chart.dispose();
    },
  };
}

/** The figure on white, at one size and in a font that every journal has. PNG is 300 dpi at 7.2 inches. */
export async function exportFigure(figure: Figure, format: "svg" | "png"): Promise<Blob> {
  const palette = readPalette("light");
  const theme = themeOf(palette, "Helvetica, Arial, sans-serif", 14);
  const size = { ...PAPER, height: figure.paperHeight ?? PAPER.height };
  const canvas = document.createElement("canvas");
  const chart =
    format === "svg"
      ? init(null, theme, { renderer: "svg", ssr: true, ...size })
      : init(canvas, theme, { renderer: "canvas", devicePixelRatio: 3, ...size });
  try {
    chart.setOption({ ...optionOf(figure, palette, true), progressive: 0 });
    if (format === "svg") return new Blob([chart.renderToSVGString()], { type: "image/svg+xml" });
    const png = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
    if (!png) throw new Error("The browser could not make a PNG. Download the SVG instead.");
    return png;
  } finally {
    chart.dispose();
  }
}
