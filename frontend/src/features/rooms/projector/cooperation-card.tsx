import { ChartLine } from "lucide-react";
import { useMemo, useRef } from "react";
import { ChartCard } from "@/components/chart/chart-card";
import { type Figure, lineLook, SHARE_AXIS } from "@/components/chart/figure";
import type { Datum } from "@/components/chart/marks";
import { Card } from "@/components/ui/card";
import { Empty } from "@/components/ui/states";
import { useWidth } from "@/hooks/use-width";
import { fileStem } from "@/lib/download";
import { number, percent, range } from "@/lib/format";
import { isBlind, type Stage, stageName } from "./room";

function cooperationFigure(stages: Stage[], fontSize: number): Figure {
  return {
    x: {
      name: "Round",
      nameGap: 1.4 * fontSize,
      min: 1,
      max: Math.max(2, ...stages.map(({ by_round }) => by_round.at(-1)?.round ?? 0)),
      minInterval: 1,
    },
    y: { name: "Cooperation", ...SHARE_AXIS, nameGap: 3.2 * fontSize },
    tooltip: (points) => [...new Set(points.flatMap((point) => (point.data as Datum).lines))],
    draw: (palette) => ({
      grid: { bottom: 2.8 * fontSize },
      series: stages.map((stage) => {
        const name = `${stage.number}. ${stageName(stage)}`;
        const look = lineLook(palette, stage.number - 1);
        return {
          type: "line",
          name,
          ...look,
          symbolSize: 0.65 * fontSize,
          lineStyle: { ...look.lineStyle, width: fontSize / 5 },
          showSymbol: stage.by_round.length <= 30,
          clip: false,
          data: stage.by_round.map(({ round, cooperation, n }) => ({
            value: [round, cooperation],
            lines: [`Round ${round}`, `${name}: ${percent(cooperation)}, n = ${number(n)}`],
          })),
        };
      }),
    }),
  };
}

/** A mixed stage is left out until its reveal: a partner's move that no classmate made would be a machine's. */
export function CooperationCard({ stages, name, tall }: { stages: Stage[]; name: string; tall: boolean }) {
  // A chart takes its font size in pixels, and this page's rem grows with the projector.
  const ruler = useRef<HTMLDivElement>(null);
  const fontSize = useWidth(ruler) || 16;
  const shown = useMemo(
    () => stages.filter((stage) => stage.by_round.length > 0 && !isBlind(stage)),
    [stages],
  );
  const figure = useMemo(() => cooperationFigure(shown, fontSize), [shown, fontSize]);
  const held = stages.some((stage) => stage.by_round.length > 0 && isBlind(stage));
  return (
    <div>
      <div ref={ruler} className="w-3 sm:w-4.5" />
      {shown.length === 0 ? (
        <Card className="min-h-80 text-xl">
          <Empty title="The class’s cooperation" icon={ChartLine}>
            {held ? "It appears here at the reveal." : "It appears here, round by round, once play begins."}
          </Empty>
        </Card>
      ) : (
        <ChartCard
          title="The class’s cooperation"
          description={`The share of all students who chose to cooperate, by stage. n = ${range(shown.flatMap(({ by_round }) => by_round.map(({ n }) => n)))} a round.${held ? " “Person or machine?” is added at the reveal." : ""}`}
          filename={`${fileStem(name) || "room"}-cooperation`}
          figure={figure}
          height={`max(17rem, 100dvh - ${tall ? 17.75 : 27.75}rem)`}
          fontSize={fontSize}
          rows={() =>
            shown.flatMap((stage) =>
              stage.by_round.map((share) => ({ stage: stage.number, partners: stageName(stage), ...share })),
            )
          }
        />
      )}
    </div>
  );
}
