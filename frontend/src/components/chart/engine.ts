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
import { format, init, use as register } from "echarts/core";
import { CanvasRenderer, SVGRenderer } from "echarts/renderers";
import { wrap } from "@/lib/wrap";
import { type Figure, LETTER_WIDTH, type Point } from "./figure";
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
const PAPER_FONT = { family: "Helvetica, Arial, sans-serif", size: 14 };
const LEGEND = { gap: 10, rowHeight: 24, mostRows: 4 };

/** What a figure is drawn on. */
type Sheet = { width: number; font: string; paper: boolean };

function themeOf(palette: Palette, fontFamily: string, fontSize: number) {
  const axis = {
    nameLocation: "middle",
    nameGap: fontSize * 2.4,
    nameTextStyle: { color: palette.ink, fontSize, lineHeight: fontSize * 1.25 },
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

/** The rows that a legend wraps into, so that the plot can start below them. */
function legendRows(names: string[], { width, font }: Sheet): number {
  let [rows, left] = [0, 0];
  for (const name of names) {
    const item = 30 + format.getTextRect(name, font).width + LEGEND.gap;
    if (item > left) [rows, left] = [rows + 1, width - 10];
    left -= item;
  }
  return rows;
}

function optionOf(figure: Figure, palette: Palette, sheet: Sheet) {
  const { grid, legend, xAxis, yAxis, ...drawn } = figure.draw(palette, sheet.width);
  const names = [
    ...new Set([drawn.series ?? []].flat().flatMap((series) => (series.name ? String(series.name) : []))),
  ];
  const rows = legendRows(names, sheet);
  // Paper cannot page through a legend.
  const paged = !sheet.paper && rows > LEGEND.mostRows;
  const option: EChartsOption = {
    animation: false,
    backgroundColor: sheet.paper ? palette.surface : "transparent",
    grid: {
      left: 60,
      right: 20,
      top: 20 + LEGEND.rowHeight * (paged ? 1 : rows),
      bottom: 52,
      outerBounds: { left: 4, right: 4, top: 0, bottom: 4 },
      ...grid,
    },
    legend: {
      data: names,
      type: paged ? "scroll" : "plain",
      top: sheet.paper ? 4 : 0,
      left: "center",
      itemGap: LEGEND.gap,
      ...legend,
    },
    xAxis: {
      type: "value",
      splitLine: { show: false },
      ...figure.x,
      // Less than the whole width, because row labels push the plot and its title to the right.
      name: wrap(figure.x.name, (0.8 * sheet.width) / LETTER_WIDTH).join("\n"),
      ...xAxis,
    } as EChartsOption["xAxis"],
    yAxis: {
      type: "value",
      axisLine: { show: false },
      axisTick: { show: false },
      ...figure.y,
      ...yAxis,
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
  return { option, paged };
}

/** Starts a chart in an element, in the colours and the font of the page. */
export function mount(element: HTMLElement, palette: Palette, fontSize: number) {
  const { fontFamily } = getComputedStyle(element);
  const chart = init(element, themeOf(palette, fontFamily, fontSize), { renderer: "svg" });
  let last: { figure: Figure; paged: boolean } | undefined;

  function show(figure: Figure) {
    const { option, paged } = optionOf(figure, palette, {
      width: element.clientWidth,
      font: `${fontSize}px ${fontFamily}`,
      paper: false,
    });
    // Merged where it can be, so that an open tooltip and the legend's choices outlive an update.
    chart.setOption(option, paged === last?.paged ? { replaceMerge: "series" } : { notMerge: true });
    last = { figure, paged };
  }

  const observer = new ResizeObserver(() => {
    if (element.clientWidth === chart.getWidth() && element.clientHeight === chart.getHeight()) return;
    chart.resize();
    if (last) show(last.figure);
  });
  observer.observe(element);
  return {
    show,
    onPick: (picked: (point: Point) => void) => chart.on("click", (point) => picked(point as Point)),
    dispose() {
      observer.disconnect();
      chart.dispose();
    },
  };
}

/**
 * The figure on white, at one size and in a font that every journal has. PNG is 300 dpi at 7.2 inches.
 * The condition follows the title of the x axis.
 */
export async function exportFigure(drawn: Figure, format: "svg" | "png", condition?: string): Promise<Blob> {
  const figure = condition ? { ...drawn, x: { ...drawn.x, name: `${drawn.x.name} · ${condition}` } } : drawn;
  const palette = readPalette("light");
  const theme = themeOf(palette, PAPER_FONT.family, PAPER_FONT.size);
  const size = { ...PAPER, height: figure.height ? figure.height(PAPER.width) + 40 : PAPER.height };
  const canvas = document.createElement("canvas");
  const chart =
    format === "svg"
      ? init(null, theme, { renderer: "svg", ssr: true, ...size })
      : init(canvas, theme, { renderer: "canvas", devicePixelRatio: 3, ...size });
  try {
    chart.setOption({
      ...optionOf(figure, palette, {
        width: size.width,
        font: `${PAPER_FONT.size}px ${PAPER_FONT.family}`,
        paper: true,
      }).option,
      progressive: 0,
    });
    if (format === "svg") return new Blob([chart.renderToSVGString()], { type: "image/svg+xml" });
    const png = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
    if (!png) throw new Error("The browser could not make a PNG. Download the SVG instead.");
    return png;
  } finally {
    chart.dispose();
  }
}
