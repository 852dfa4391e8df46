import { Link } from "@tanstack/react-router";
import { type Match, SEATS } from "@/api/types";
import { Card } from "@/components/ui/card";
import { Table, Td, Th } from "@/components/ui/table";
import { number } from "@/lib/format";
import { seatName } from "./seats";

/** What a trial of a best response keeps among its factors. */
export const PREDICTION_FACTORS = ["best_response_to", "predicted_score_a", "predicted_score_b"];

export function Prediction({ match }: { match: Match }) {
  const slug = match.factors.best_response_to;
  if (typeof slug !== "string") return null;
  const over = match.status === "completed";
  const description = (
    <>
      The prediction is exact for the policy{" "}
      <Link to="/agents/$slug" params={{ slug }} className="link">
        {slug}
      </Link>
      , on average where chance plays a part. A gap is luck, or play that the policy does not describe.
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
            const predicted = Number(match.factors[`predicted_score_${seat}`]);
            const gap = match[`score_${seat}`] - predicted;
            return (
              <tr key={seat}>
                <Th scope="row" className="wrap-anywhere">
                  {seatName(match, seat)}
                </Th>
                <Td numeric>{number(predicted)}</Td>
                <Td numeric className="font-semibold">
                  {number(match[`score_${seat}`])}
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
