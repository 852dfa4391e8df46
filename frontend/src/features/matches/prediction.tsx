import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { agentsQuery } from "@/api/agents";
import { type Match, SEATS } from "@/api/types";
import { Card } from "@/components/ui/card";
import { Table, Td, Th } from "@/components/ui/table";
import { number } from "@/lib/format";
import { seatName } from "./seats";
import { scoreAfter, type Tally } from "./tally";

/** What a trial of a best response keeps among its factors. */
export const PREDICTION_FACTORS = ["best_response_to", "predicted_score_a", "predicted_score_b"];

/** `shown` are the rounds up to the one on show. */
export function Prediction({ match, shown }: { match: Match; shown: Tally[] }) {
  const roster = useQuery(agentsQuery).data;
  const slug = match.factors.best_response_to;
  if (typeof slug !== "string") return null;
  const policy = roster?.find(
    (agent) => agent.slug === slug && Math.floor(agent.created_at * 1000) <= Date.parse(match.created_at),
  );
  const target = policy ? (
    <Link to="/agents/$slug" params={{ slug }} className="link">
      {policy.name}
    </Link>
  ) : (
    slug
  );
  const predicted = {
    a: Number(match.factors.predicted_score_a),
    b: Number(match.factors.predicted_score_b),
  };

  // The responder is named after its opponent when that is the policy, or the persona it was distilled from.
  if (match.agent_a !== `best-response-to-${match.agent_b}`) {
    return (
      <Card title="No prediction for this opponent">
        <p className="wrap-anywhere -mt-2 text-muted">
          This is the best response to {target}, against which it would score {number(predicted.a)} to{" "}
          {number(predicted.b)}. Here it plays {seatName(match, "b")}.
        </p>
      </Card>
    );
  }

  const over = match.status === "completed" && shown.length === match.rounds_played;
  const description = (
    <>
      The prediction is exact for the policy {target}, on average where chance plays a part. A gap comes from
      random draws, or from play that the policy does not describe.
    </>
  );
  return (
    <Card flush title="Predicted and actual" description={description}>
      <Table label="Predicted and actual scores">
        <thead>
          <tr>
            <Th>Player</Th>
            <Th numeric>Predicted</Th>
            <Th numeric>{over ? "Actual" : "So far"}</Th>
            <Th numeric>Gap</Th>
          </tr>
        </thead>
        <tbody>
          {SEATS.map((seat) => {
            const score = scoreAfter(shown.at(-1), seat);
            const gap = match[`score_${seat}`] - predicted[seat];
            return (
              <tr key={seat}>
                <Th scope="row" className="wrap-anywhere">
                  {seatName(match, seat)}
                </Th>
                <Td numeric>{number(predicted[seat])}</Td>
                <Td numeric className="font-semibold">
                  {number(score)}
                </Td>
                <Td numeric>{over ? `${gap > 0 ? "+" : ""}${number(gap)}` : "–"}</Td>
              </tr>
            );
          })}
        </tbody>
      </Table>
    </Card>
  );
}
