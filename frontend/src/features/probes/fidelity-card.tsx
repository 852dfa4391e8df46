import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Play } from "lucide-react";
import { useEffect } from "react";
import { hasPersona } from "@/api/agents";
import { api, byId, unwrap } from "@/api/client";
import { experimentQuery } from "@/api/experiments";
import { isActive, pollUntilCompleted } from "@/api/status";
import type { Design } from "@/api/types";
import { PendingCalls } from "@/components/calls/pending-calls";
import { describeCost } from "@/components/design/estimate-facts";
import { Acting } from "@/components/ui/acting";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Fact, Facts } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { Progress } from "@/components/ui/progress";
import { Term } from "@/components/ui/tooltip";
import { useEstimate } from "@/hooks/use-estimate";
import { number, percent, plural } from "@/lib/format";
import { GradeBadge } from "./grade-badge";
import { keyOf, type Probe } from "./runs";

const TEST = { rounds: 25, replicates: 2 };
const OPPONENTS = 3;

/** A design that costs what the server's validation matches do. */
function likeTheTest({ player, game }: Probe): Design | null {
  if (!hasPersona(player.agent)) return null;
  return {
    pairs: [["probed", "coin"]],
    definitions: { probed: player.agent, coin: { kind: "policy", name: "Coin", policy: "RANDOM" } },
    replicates: OPPONENTS * TEST.replicates,
    llm: player.model,
    game: game.announce_horizon ? game : { ...game, rounds: TEST.rounds, stop_probability: 0 },
  };
}

/** Shows how well the policy that a probe distilled predicts real matches. */
export function FidelityCard({ probe }: { probe: Probe }) {
  const { id, fidelity, baseline, explained, verdict, validation_experiment: testId } = probe;
  const queryClient = useQueryClient();
  const test = useQuery({
    ...experimentQuery(testId ?? 0),
    enabled: testId !== null,
    refetchInterval: pollUntilCompleted,
  }).data;
  const played = test?.progress.completed;
  useEffect(() => {
    if (played) queryClient.invalidateQueries({ queryKey: keyOf("probes", id), exact: true });
  }, [played, id, queryClient]);
  const estimate = useEstimate(likeTheTest(probe)).data;
  const validate = useMutation({
    mutationFn: () => unwrap(api.POST("/api/v1/probes/{id}/validate", { ...byId(id), body: TEST })),
    onSuccess(experiment) {
      queryClient.setQueryData(experimentQuery(experiment.id).queryKey, experiment);
      return queryClient.invalidateQueries({ queryKey: keyOf("probes", id), exact: true });
    },
  });

  const toTest = test && (
    <Link to="/experiments/$id" params={{ id: String(test.id) }} className="link">
      {number(test.progress.completed)} of{" "}
      {plural(test.progress.total, "validation match", "validation matches")} played
    </Link>
  );
  return (
    <Card
      title="Fidelity"
      description="On real matches that the copy was not built from."
      actions={<GradeBadge probe={probe} className="m-1" />}
    >
      <div className="tabular-nums [&_dd]:font-semibold [&_dd]:text-xl">
        <Facts>
          <Fact
            label={
              <Term explanation="The share of the model’s real moves that were the copy’s likelier move.">
                The copy
              </Term>
            }
          >
            {percent(fidelity, 1)}
          </Fact>
          <Fact
            label={
              <Term explanation="The share that always guessing the commoner move gets right.">Baseline</Term>
            }
          >
            {percent(baseline, 1)}
          </Fact>
        </Facts>
      </div>
      <p>{verdict}</p>
      {test?.error && <Notice tone="caution">{test.error.cause ?? test.error.message}</Notice>}
      {test && (
        <PendingCalls
          route="/api/v1/experiments/{id}/pending-calls"
          id={test.id}
          active={isActive(test.status)}
        />
      )}
      <div className="mt-auto flex flex-col items-start gap-2 text-xs">
        {toTest}
        {test && isActive(test.status) ? (
          <Progress
            label="Validation matches"
            className="w-full"
            done={test.progress.completed}
            failed={test.progress.failed}
            total={test.progress.total}
          />
        ) : (
          <Acting>
            <p className="min-h-4 text-muted">
              {estimate && `${plural(estimate.matches, "match", "matches")}: ${describeCost(estimate)}.`}
            </p>
            <Button
              variant={explained === null ? "primary" : "secondary"}
              icon={Play}
              busy={validate.isPending}
              onClick={() => validate.mutate()}
            >
              Play {testId !== null && "more "}validation matches
            </Button>
          </Acting>
        )}
      </div>
    </Card>
  );
}
