import { useMemo } from "react";
import { type Match, type Round, SEATS } from "@/api/types";
import { ChartCard } from "@/components/chart/chart-card";
import { type Figure, SHARE_AXIS } from "@/components/chart/figure";
import { useThrottled } from "@/hooks/use-throttled";
import { number, percent, plural } from "@/lib/format";
import { movesOf, plannedRounds, seatName } from "./seats";
import { plotted, rollingCooperation, rollingWindow } from "./series";

type Props = { match: Match; shown: Round[]; available: number };

export function MatchCharts({ match, shown, available }: Props) {
  const rounds = useThrottled(shown, 400);
  const length = plannedRounds(match) ?? Math.max(10, available);
  const window = rollingWindow(length);
  const [scores, cooperation] = useMemo(
    () => [
      SEATS.map((seat) => rounds.map((round) => round[seat].score)),
      SEATS.map((seat) => rollingCooperation(movesOf(rounds, seat), window)),
    ],
    [rounds, window],
  );
  const sample = `One ${match.simulated ? "simulated " : ""}match, n = ${plural(rounds.length, "round")}.`;
  const common = { match, length };
  return (
    <div className="grid gap-4 md:grid-cols-2">
      <SeatChart
        {...common}
        title="Score"
        column="score"
        description={`Points so far. ${sample}`}
        axis={SCORE_AXIS}
        values={scores}
        format={number}
      />
      <SeatChart
        {...common}
        title="Rolling cooperation"
        column="cooperation"
        description={`Share of C in the last ${window} rounds. ${sample}`}
        axis={COOPERATION_AXIS}
        values={cooperation}
        format={percent}
      />
    </div>
  );
}

const SCORE_AXIS = { name: "Total points", splitNumber: 4 };
const COOPERATION_AXIS = { name: "Cooperation", ...SHARE_AXIS };

type SeatChartProps = {
  match: Match;
  length: number;
  title: string;
  column: string;
  description: string;
  axis: Figure["y"];
  /** By seat, then by round. */
  values: number[][];
  format: (value: number) => string;
};

function SeatChart({ match, length, column, axis, values, format, ...card }: SeatChartProps) {
  const figure = useMemo(
    (): Figure => ({
      x: { name: "Round", min: 0, max: length, minInterval: 1 },
      y: axis,
      draw: (palette) => ({
        legend: { itemStyle: { opacity: 0 } },
        series: SEATS.map((seat, index) => ({
          type: "line",
          id: seat,
          // In the legend, so that a downloaded figure says it too.
          name: `${seatName(match, seat)}${match.players[seat].simulated ? " (simulated)" : ""}`,
          data: plotted(values[index] ?? []),
          showSymbol: values[index]?.length === 1,
          color: seat === "a" ? palette.series[0] : palette.ink,
          lineStyle: seat === "a" ? { width: 2.5 } : { width: 1.5, type: [5, 3] },
          emphasis: { disabled: true },
          clip: false,
        })),
      }),
      tooltip(points) {
        const pairs = points.map((point) => point.value as [number, number]);
        const lines = pairs.map(([, value], index) => `${points[index]?.seriesName}: ${format(value)}`);
        return [`Round ${pairs[0]?.[0]}`, ...lines];
      },
    }),
    [match, length, axis, values, format],
  );
  const rows = () =>
    SEATS.flatMap((seat, index) => {
      const { name, simulated } = match.players[seat];
      return (values[index] ?? []).map((value, at) => ({
        round: at + 1,
        seat,
        agent: name,
        simulated,
        [column]: value,
      }));
    });
  return (
    <ChartCard {...card} filename={`match-${match.id}-${column}`} figure={figure} rows={rows} height={230} />
  );
}
