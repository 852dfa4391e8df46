import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { Ban, Play, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { api, unwrap } from "@/api/client";
import { isEnded, isResumable } from "@/api/status";
import { BudgetFact, StopNotice } from "@/components/design/budget-fact";
import type { Budget } from "@/components/design/budget-fields";
import { describeGame } from "@/components/game/game-settings";
import { StatusBadge } from "@/components/game/status-badge";
import { UsageFacts } from "@/components/game/usage-facts";
import { Acting } from "@/components/ui/acting";
import { Button, buttonStyle } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { DeleteButton } from "@/components/ui/delete-button";
import { Facts } from "@/components/ui/facts";
import { PageHeader } from "@/components/ui/page-header";
import { Progress } from "@/components/ui/progress";
import { Warnings } from "@/components/ui/warnings";
import { number, plural } from "@/lib/format";
import { byId, type Inquiry, KINDS, type Kind, keyOf } from "./kinds";

/** What the pages of a probe and of a check share: the heading, the controls, the progress and the bill. */
export function InquiryFrame({
  kind,
  inquiry,
  children,
}: {
  kind: Kind;
  inquiry: Inquiry;
  children: ReactNode;
}) {
  const { id, status, agent, player, game, depth, progress, usage, warnings } = inquiry;
  const { noun, title } = KINDS[kind];
  const queryClient = useQueryClient();
  const navigate = useNavigate();
  const refresh = () => queryClient.invalidateQueries({ queryKey: keyOf(kind, id) });
  const post = (action: "resume" | "cancel") => unwrap(api.POST(`/api/v1/${kind}/{id}/${action}`, byId(id)));
  const act = useMutation({ mutationFn: post, onSettled: refresh });
  const toAgent = { to: "/agents/$slug", params: { slug: agent }, search: { tab: kind } } as const;

  async function rebudget(body: Budget, resume: boolean) {
    await unwrap(api.PATCH(`/api/v1/${kind}/{id}`, { ...byId(id), body }));
    if (resume) await post("resume");
    await refresh();
  }
  async function remove() {
    await unwrap(api.DELETE(`/api/v1/${kind}/{id}`, byId(id)));
    await navigate(toAgent);
    queryClient.removeQueries({ queryKey: keyOf(kind, id) });
  }

  const settings = [
    player.model?.model,
    player.model?.temperature != null && `temperature ${number(player.model.temperature)}`,
    depth && `looks back ${plural(depth, "round")}`,
    describeGame(game),
  ];
  const bill = (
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
        {status !== "completed" && <BudgetFact run={inquiry} onSave={rebudget} />}
      </Facts>
    </Card>
  );
  return (
    <>
      <PageHeader
        title={`${title} of ${player.name}`}
        parent={
          <>
            <Link to="/agents">Agents</Link> / <Link {...toAgent}>{agent}</Link> / {noun} {id}
          </>
        }
        badges={<StatusBadge status={status} />}
        description={settings.filter(Boolean).join(" · ")}
        actions={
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
            {status === "completed" && (
              <Link {...toAgent} className={buttonStyle()}>
                <Plus />
                New {noun}
              </Link>
            )}
            <DeleteButton
              what={`${noun} ${id}`}
              consequence={`Its prompts and replies go with it.${inquiry.policy ? " The distilled copy stays." : ""}`}
              onDelete={remove}
            />
          </Acting>
        }
      />
      <StopNotice run={inquiry} onSave={rebudget} />
      <Warnings of={warnings} />
      {status !== "completed" && bill}
      {children}
      {status === "completed" && bill}
    </>
  );
}
