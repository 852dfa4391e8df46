import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { analysisOf, type Experiment } from "@/api/experiments";
import { PairsTable } from "@/components/results/pairs-table";
import { Card } from "@/components/ui/card";
import { Loaded } from "@/components/ui/states";
import { useMetrics } from "./cells";

export const MOST_SIDES = 20;

type Props = {
  experiment: Experiment;
  question: { metric: string; factor?: string; agent?: string };
  nameOf: (side: string) => string;
};

/** The overall difference of every pair of agents, or of a factor's levels. */
export function AllPairs({ experiment, question, nameOf }: Props) {
  const { find, formatOf } = useMetrics();
  const all = useQuery({
    ...analysisOf(experiment, "pairs", question, 10_000),
    queryFn: ({ signal }) =>
      unwrap(
        api.GET("/api/v1/experiments/{id}/pairs", {
          signal,
          params: { path: { id: experiment.id }, query: question },
        }),
      ),
  });
  const description = ["The overall difference of each pair, with Holm’s correction for their number."];
  return (
    <Card flush title="All pairs" description={[...description, ...(all.data?.warnings ?? [])].join(" ")}>
      <Loaded query={all}>
        {({ metric, pairs }) => {
          const [low, high] = find(metric)?.range ?? [];
          return (
            <PairsTable
              pairs={pairs}
              format={formatOf(metric)}
              ofShares={low === 0 && high === 1}
              nameOf={nameOf}
            />
          );
        }}
      </Loaded>
    </Card>
  );
}
