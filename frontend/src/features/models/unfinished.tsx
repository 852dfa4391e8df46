import { Link } from "@tanstack/react-router";
import type { Experiment } from "@/api/experiments";
import { ReasonText } from "@/components/runs/reason-text";
import { StatusBadge } from "@/components/runs/status-badge";
import { Card } from "@/components/ui/card";
import { Progress } from "@/components/ui/progress";
import { dollars, number, plural } from "@/lib/format";

/** The batteries that have no card yet. Each is steered from its experiment's page. */
export function Unfinished({ batteries }: { batteries: Experiment[] }) {
  return (
    <Card title="Not yet completed" description="Open one to pause it, resume it or change its budget.">
      {batteries.map(({ id, name, status, error, progress, usage }) => (
        <div key={id} className="flex flex-col gap-2">
          <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
            <Link to="/experiments/$id" params={{ id: String(id) }} className="link wrap-anywhere min-w-0">
              {name}
            </Link>
            <StatusBadge status={status} />
            <span className="text-muted tabular-nums sm:ml-auto">
              {number(progress.completed + progress.failed)} of {plural(progress.total, "match", "matches")} ·{" "}
              {plural(usage.calls, "call")} · cost {dollars(usage.cost_usd)}
            </span>
          </div>
          <Progress label={name} done={progress.completed} failed={progress.failed} total={progress.total} />
          {error && error.code !== "paused" && (
            <p className="wrap-anywhere text-muted text-xs">
              {(error.code === "budget" && error.cause) || <ReasonText reason={error} />}
            </p>
          )}
        </div>
      ))}
    </Card>
  );
}
