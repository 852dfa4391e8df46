import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { metricsQuery } from "@/api/metrics";
import { type Match, type MetricInfo, SEATS } from "@/api/types";
import { formatMetric, MetricLabel } from "@/components/results/metric-label";
import { Card } from "@/components/ui/card";
import { Loaded } from "@/components/ui/states";
import { Table, Td, Th } from "@/components/ui/table";
import { useThrottled } from "@/hooks/use-throttled";
import { number, plural } from "@/lib/format";
import { seatName } from "./seats";

const ALWAYS_SHOWN = ["outcomes", "fingerprint", "profile"];

/** The metrics after the round on show. Until those arrive, the last ones stay, with the round they are of. */
function useMetricsAt({ id, rounds_played, metrics }: Match, onShow: number) {
  const round = useThrottled(onShow, 500);
  const { data } = useQuery({
    queryKey: ["match-metrics", id, round],
    async queryFn() {
      const params = { path: { id }, query: { round } };
      return { round, values: await unwrap(api.GET("/api/v1/matches/{id}/metrics", { params })) };
    },
    enabled: round < rounds_played,
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: 10_000,
  });
  return onShow < rounds_played && data ? data : { round: rounds_played, values: metrics };
}

export function MatchMetrics({ match, round: onShow }: { match: Match; round: number }) {
  const { round, values } = useMetricsAt(match, onShow);
  const played = plural(match.rounds_played, "round");
  const catalogue = useQuery(metricsQuery);
  const applies = ({ name, group }: MetricInfo) =>
    ALWAYS_SHOWN.includes(group) || SEATS.some((seat) => match.metrics[seat][name] != null);
  const isLeft = ({ group }: MetricInfo) => group !== "fingerprint" && group !== "profile";
  return (
    <Card
      flush
      title="Metrics"
      description={`Over ${round < match.rounds_played ? `${number(round)} of ` : ""}the ${played} played. A dash marks one that is undefined here.`}
      className="lg:col-span-2"
    >
      <Loaded query={catalogue}>
        {(metrics) => (
          <div className="grid items-start gap-y-3 pb-1 sm:grid-cols-2 sm:gap-x-4">
            <MetricTable
              label="Outcome"
              match={match}
              values={values}
              metrics={metrics.filter(applies).filter(isLeft)}
            />
            <MetricTable
              label="Behaviour"
              values={values}
              match={match}
              metrics={metrics.filter((each) => applies(each) && !isLeft(each))}
            />
          </div>
        )}
      </Loaded>
    </Card>
  );
}

/** In one match a trait is there or not, and what is counted in rounds or events needs no padding zeros. */
function shown(metric: MetricInfo, value: number | null | undefined): string {
  if (metric.yes_or_no && value != null) return value ? "Yes" : "No";
  return (metric.range?.[1] ?? 0) > 1 ? number(value) : formatMetric(metric, value);
}

type TableProps = { label: string; match: Match; metrics: MetricInfo[]; values: Match["metrics"] };

function MetricTable({ label, match, metrics, values }: TableProps) {
  return (
    <Table label={`${label} metrics`}>
      <thead>
        <tr>
          <Th>{label}</Th>
          {SEATS.map((seat) => (
            <Th key={seat} numeric>
              <span className="ml-auto block max-w-20 xl:max-w-24 truncate" title={seatName(match, seat)}>
                {seatName(match, seat)}
              </span>
            </Th>
          ))}
        </tr>
      </thead>
      <tbody className="max-lg:**:[td,th]:py-1.5">
        {metrics.map((metric) => (
          <tr key={metric.name}>
            <Th scope="row">
              <MetricLabel name={metric.name} />
            </Th>
            {SEATS.map((seat) => (
              <Td key={seat} numeric>
                {shown(metric, values[seat][metric.name])}
              </Td>
            ))}
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
