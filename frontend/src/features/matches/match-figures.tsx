import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { agentsQuery } from "@/api/agents";
import { metricsQuery } from "@/api/metrics";
import { type Match, type MetricInfo, SEATS } from "@/api/types";
import { describePayoffs, describeTreatments } from "@/components/game/game-settings";
import { formatMetric, MetricLabel } from "@/components/game/metric-label";
import { UsageFacts } from "@/components/game/usage-facts";
import { levelLabel } from "@/components/results/levels";
import { Card } from "@/components/ui/card";
import { Fact, Facts } from "@/components/ui/facts";
import { Loaded } from "@/components/ui/states";
import { Table, Td, Th } from "@/components/ui/table";
import { Term } from "@/components/ui/tooltip";
import { number, percent, plural, words } from "@/lib/format";
import { PREDICTION_FACTORS } from "./prediction";
import { seatName } from "./seats";

const ALWAYS_SHOWN = ["outcomes", "fingerprint", "profile"];

export function MatchMetrics({ match }: { match: Match }) {
  const catalogue = useQuery(metricsQuery);
  const applies = ({ name, group }: MetricInfo) =>
    ALWAYS_SHOWN.includes(group) || SEATS.some((seat) => match.metrics[seat][name] != null);
  const isLeft = ({ group }: MetricInfo) => group !== "fingerprint" && group !== "profile";
  return (
    <Card
      flush
      title="Metrics"
      description={`Over the ${plural(match.rounds_played, "round")} played. A dash marks one that is undefined here.`}
      className="lg:col-span-2"
    >
      <Loaded query={catalogue}>
        {(metrics) => (
          <div className="grid items-start gap-y-3 pb-1 sm:grid-cols-2 sm:gap-x-4">
            <MetricTable label="Outcome" match={match} metrics={metrics.filter(applies).filter(isLeft)} />
            <MetricTable
              label="Behaviour"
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

function MetricTable({ label, match, metrics }: { label: string; match: Match; metrics: MetricInfo[] }) {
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
                {shown(metric, match.metrics[seat][metric.name])}
              </Td>
            ))}
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

export function MatchDetails({ match }: { match: Match }) {
  const { game, players, experiment } = match;
  const roster = useQuery(agentsQuery).data;
  return (
    <div className="flex flex-col gap-4">
      <Card title="Tokens and cost">
        <Facts>
          <UsageFacts usage={match.usage} />
        </Facts>
      </Card>
      <Card title="Set-up" className="grow">
        <Facts>
          {SEATS.map((seat) => {
            const { slug, name, model } = players[seat];
            return (
              <Fact key={seat} label={`Seat ${seat.toUpperCase()}`}>
                {roster?.some((agent) => agent.slug === slug) ? (
                  <Link to="/agents/$slug" params={{ slug }} className="link">
                    {name}
                  </Link>
                ) : (
                  name
                )}
                {model && (
                  <span className="block font-normal text-muted text-xs">
                    {model.model}, asked for temperature {number(model.temperature)}
                  </span>
                )}
              </Fact>
            );
          })}
          <Fact
            label={<Term explanation="Temptation, reward, punishment and sucker’s payoff.">Payoffs</Term>}
          >
            {describePayoffs(game)}
          </Fact>
          <Fact label="Length">
            {game.stop_probability > 0
              ? `${percent(game.stop_probability, 1)} chance to stop`
              : plural(game.rounds, "round")}
          </Fact>
          <Fact label="Noise">{game.noise > 0 ? percent(game.noise, 1) : "None"}</Fact>
          <Fact label="History window">{plural(game.window, "round")}</Fact>
          {describeTreatments(game).length > 0 && (
            <Fact label="Treatments">{describeTreatments(game).join(", ")}</Fact>
          )}
          <Fact label="Seed">{match.seed ?? (match.origin ? "–" : "Hidden until the end")}</Fact>
          {experiment !== null && (
            <Fact label="Experiment">
              <Link to="/experiments/$id" params={{ id: String(experiment) }} className="link">
                #{experiment}, replicate {match.replicate}
              </Link>
            </Fact>
          )}
          {Object.entries(match.factors)
            .filter(([name]) => !PREDICTION_FACTORS.includes(name))
            .map(([name, level]) => (
              <Fact key={name} label={`Factor: ${words(name).toLowerCase()}`}>
                {levelLabel(level)}
              </Fact>
            ))}
        </Facts>
      </Card>
    </div>
  );
}
