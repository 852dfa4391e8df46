import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { Ban, Play, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { api, byId, unwrap } from "@/api/client";
import { isActive, isEnded, isResumable } from "@/api/status";
import type { QuestionRun } from "@/api/types";
import { PendingCalls } from "@/components/calls/pending-calls";
import { UsageFacts } from "@/components/calls/usage-facts";
import { BudgetFact, RunStopNotice } from "@/components/design/budget-fact";
import type { Budget } from "@/components/design/budget-fields";
import { describeGame } from "@/components/game-settings/describe";
import { SettingWarnings } from "@/components/game-settings/setting-warnings";
import { ReasonText } from "@/components/runs/reason-text";
import { StatusBadge } from "@/components/runs/status-badge";
import { Acting } from "@/components/ui/acting";
import { Button, buttonStyle } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { DeleteButton } from "@/components/ui/delete-button";
import { Facts } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { Progress } from "@/components/ui/progress";
import { number, plural } from "@/lib/format";
import { keyOf, RUN_TYPES, type RunType } from "./runs";

/** What the pages of a probe and of a check share: the heading, the controls, the progress and the cost. */
export function RunFrame({ type, run, children }: { type: RunType; run: QuestionRun; children: ReactNode }) {
  const {
    id,
    status,
    agent,
    player,
    game,
    version,
    depth,
    progress,
    usage,
    warnings,
    experiment: battery,
  } = run;
  const { noun, title } = RUN_TYPES[type];
  const queryClient = useQueryClient();
  const navigate = useNavigate();
  const refresh = () => queryClient.invalidateQueries({ queryKey: keyOf(type, id) });
  const post = (action: "resume" | "cancel") => unwrap(api.POST(`/api/v1/${type}/{id}/${action}`, byId(id)));
  const act = useMutation({ mutationFn: post, onSettled: refresh });
  const toAgent = { to: "/agents/$slug", params: { slug: agent }, search: { tab: type } } as const;

  async function rebudget(body: Budget, resume: boolean) {
    await unwrap(api.PATCH(`/api/v1/${type}/{id}`, { ...byId(id), body }));
    if (resume) await post("resume");
    await refresh();
  }
  async function remove() {
    await unwrap(api.DELETE(`/api/v1/${type}/{id}`, byId(id)));
    await (version ? navigate(toAgent) : navigate({ to: "/agents" }));
    queryClient.removeQueries({ queryKey: keyOf(type, id) });
  }

  const settings = [
    player.model?.model,
    player.model?.temperature != null && `temperature ${number(player.model.temperature)}`,
    depth && `looks back ${plural(depth, "round")}`,
    describeGame(game),
  ];
  const progressCard = (
    <Card>
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2 tabular-nums">
        <p className="font-medium">
          {number(progress.completed)} of {plural(progress.total, "question")} answered
        </p>
        {status !== "completed" && (
          <Progress
            label="Questions answered"
            done={progress.completed}
            total={progress.total}
            className="min-w-48 flex-1"
          />
        )}
      </div>
      <Facts>
        <UsageFacts usage={usage} />
        {status !== "completed" && !battery && <BudgetFact run={run} onSave={rebudget} />}
      </Facts>
    </Card>
  );
  return (
    <>
      <PageHeader
        title={`${title} of ${player.name}`}
        parent={
          <>
            <Link to="/agents">Agents</Link> / {version ? <Link {...toAgent}>{agent}</Link> : agent} / {noun}{" "}
            {id}
          </>
        }
        badges={<StatusBadge status={status} />}
        description={settings.filter(Boolean).join(" · ")}
        actions={
          battery ? (
            <Link to="/experiments/$id" params={{ id: String(battery) }} className={buttonStyle()}>
              Open its battery
            </Link>
          ) : (
            <Acting>
              {isResumable(status) && (
                <Button
                  variant="primary"
                  icon={Play}
                  disabled={act.isPending}
                  onClick={() => act.mutate("resume")}
                >
                  Resume
                </Button>
              )}
              {!isEnded(status) && (
                <Button icon={Ban} disabled={act.isPending} onClick={() => act.mutate("cancel")}>
                  Cancel
                </Button>
              )}
              {status === "completed" && version && !player.traits.is_own && (
                <Link {...toAgent} className={buttonStyle()}>
                  <Plus />
                  New {noun}
                </Link>
              )}
              <DeleteButton
                what={`${noun} ${id}`}
                consequence={`Its prompts and replies go with it.${run.policy ? " The distilled copy stays." : ""}`}
                onDelete={remove}
              />
            </Acting>
          )
        }
      />
      {version !== "present" && !battery && (version || !player.traits.is_own) && (
        <Notice>
          {version
            ? `${player.name} has been edited since. This ${noun} is of the earlier version.`
            : `${player.name} has been deleted since. This ${noun} is of the agent as it was then.`}
        </Notice>
      )}
      {battery ? (
        run.error && (
          <Notice tone="caution">
            <ReasonText reason={run.error} />
          </Notice>
        )
      ) : (
        <RunStopNotice run={run} onSave={rebudget} />
      )}
      <PendingCalls route={`/api/v1/${type}/{id}/pending-calls`} id={id} active={isActive(status)} />
      <SettingWarnings of={warnings} />
      {status !== "completed" && progressCard}
      {children}
      {status === "completed" && progressCard}
    </>
  );
}
