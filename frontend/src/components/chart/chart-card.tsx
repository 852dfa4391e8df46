import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { type CsvRow, toCsv } from "@/lib/csv";
import { download, fileStem } from "@/lib/download";
import { Chart, type ChartProps } from "./chart";

const FORMATS = ["svg", "png", "csv"] as const;

type Props = ChartProps & {
  title: string;
  /** Say what is plotted, with n and what the intervals are. */
  description: ReactNode;
  /** Without an extension. */
  filename: string;
  /** The factor levels that the whole chart is of. Each download names them, since it travels alone. */
  condition?: string;
  /** The plotted numbers, for the CSV. */
  rows: () => CsvRow[];
  className?: string;
  /** Controls or notes under the chart. */
  children?: ReactNode;
};

export function ChartCard({
  title,
  description,
  filename,
  condition,
  rows,
  className,
  children,
  ...chart
}: Props) {
  const save = useMutation({
    async mutationFn(format: (typeof FORMATS)[number]) {
      const content =
        format === "csv"
          ? new Blob([toCsv(condition ? rows().map((row) => ({ condition, ...row })) : rows())], {
              type: "text/csv;charset=utf-8",
            })
          : await (await import("./engine")).exportFigure(chart.figure, format, condition);
      download(`${condition ? `${filename}-${fileStem(condition)}` : filename}.${format}`, content);
    },
  });
  const downloads = FORMATS.map((format) => (
    <Button
      key={format}
      variant="ghost"
      size="sm"
      className="-mx-0.5"
      aria-label={`Download ${title} as ${format.toUpperCase()}`}
      onClick={() => save.mutate(format)}
    >
      {format.toUpperCase()}
    </Button>
  ));
  return (
    <Card title={title} description={description} actions={downloads} className={className}>
      <Chart label={`${title}: ${chart.figure.y.name} by ${chart.figure.x.name}`} {...chart} />
      {children}
    </Card>
  );
}
