import { Link } from "@tanstack/react-router";
import { api, byId, unwrap } from "@/api/client";
import type { Experiment } from "@/api/experiments";
import { UsageFacts } from "@/components/calls/usage-facts";
import { BudgetFact, RunStopNotice } from "@/components/design/budget-fact";
import type { Budget } from "@/components/design/budget-fields";
import { Card } from "@/components/ui/card";
import { Facts } from "@/components/ui/facts";
import { Progress } from "@/components/ui/progress";
import { number, plural } from "@/lib/format";
import { useChange } from "./actions/use-change";

export function ProgressCard({ experiment }: { experiment: Experiment }) {
  const { id, progress, usage, budget_usd, budget_calls, imported } = experiment;
  const precision = experiment.design?.precision;
  const limited = budget_usd !== null || budget_calls !== null;
  const rebudget = useChange(
    id,
    async ({ body, resume }: { body: Budget; resume: boolean }) => {
      const saved = await unwrap(api.PATCH("/api/v1/experiments/{id}", { ...byId(id), body }));
      return resume ? unwrap(api.POST("/api/v1/experiments/{id}/resume", byId(id))) : saved;
    },
    true,
  );
  const save = (body: Budget, resume: boolean) => rebudget.mutateAsync({ body, resume });
  const over = progress.completed === progress.total;
  // Nothing to account for once a run has finished without a model.
  const paid =
    (!imported || experiment.design !== null) &&
    (usage.calls + usage.failed_calls > 0 || limited || (!over && !experiment.simulated));
  const others = (["running", "failed", "cancelled"] as const).filter((status) => progress[status] > 0);
  if (over && !paid) return null;
  return (
    <>
      <RunStopNotice run={experiment} onSave={save} />
      <Card>
        <div className="flex flex-wrap items-center gap-x-4 gap-y-2 tabular-nums">
          <p className="font-medium">
            {number(progress.completed)} of {plural(progress.total, "match", "matches")} completed
          </p>
          {others.map((status) => (
            <Link key={status} to="/matches" search={{ experiment: id, status }} className="link">
              {number(progress[status])} {status}
            </Link>
          ))}
          <Progress
            label="Matches played"
            done={progress.completed}
            failed={progress.failed}
            total={progress.total}
            className="min-w-48 flex-1"
          />
        </div>
        {precision && experiment.status !== "completed" && (
          <p className="text-muted text-xs">
            The total may grow. Each cell is played until its interval is within ±{precision.half_width}, or
            it has {plural(precision.max_replicates, "replicate")}.
          </p>
        )}
        {paid && (
          <Facts>
            <UsageFacts usage={usage} />
            {!imported && <BudgetFact run={experiment} onSave={save} />}
          </Facts>
        )}
      </Card>
    </>
  );
}
