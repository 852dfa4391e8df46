import { Link } from "@tanstack/react-router";
import type { Experiment } from "@/api/experiments";
import { UsageFacts } from "@/components/game/usage-facts";
import { Acting } from "@/components/ui/acting";
import { Card } from "@/components/ui/card";
import { Fact, Facts } from "@/components/ui/facts";
import { Progress } from "@/components/ui/progress";
import { dollars, number, plural } from "@/lib/format";
import { BudgetButton } from "./actions/budget-button";

export function ProgressCard({ experiment }: { experiment: Experiment }) {
  const { id, progress, usage, budget_usd, budget_calls, imported } = experiment;
  const limits = [
    budget_usd !== null && dollars(budget_usd),
    budget_calls !== null && plural(budget_calls, "call"),
  ].filter(Boolean);
  const over = progress.completed === progress.total;
  // Nothing to account for once a run has finished without a model.
  const paid =
    !imported &&
    (usage.calls + usage.failed_calls > 0 || limits.length > 0 || (!over && !experiment.simulated));
  const others = (["running", "failed", "cancelled"] as const).filter((status) => progress[status] > 0);
  if (over && !paid) return null;
  return (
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
      {paid && (
        <Facts>
          <UsageFacts usage={usage} />
          <Fact label="Budget">
            {limits.join(", ") || "None"}{" "}
            <Acting>
              <BudgetButton experiment={experiment} />
            </Acting>
          </Fact>
        </Facts>
      )}
    </Card>
  );
}
