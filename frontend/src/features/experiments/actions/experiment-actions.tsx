import { useQueryClient } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { Ban, CopyPlus, Pause } from "lucide-react";
import { api, byId, unwrap } from "@/api/client";
import { canResume, type Experiment, experimentQuery, leftOver } from "@/api/experiments";
import { useOwnAgents } from "@/api/own-agents";
import { isActive, isEnded } from "@/api/status";
import { ResumeButton } from "@/components/runs/resume-button";
import { Acting } from "@/components/ui/acting";
import { Button, buttonStyle } from "@/components/ui/button";
import { DeleteButton } from "@/components/ui/delete-button";
import { ExportButton } from "./export-button";
import { ExtendButton } from "./extend-button";
import { RoomLink } from "./room-link";
import { useChange } from "./use-change";

export function ExperimentActions({ experiment }: { experiment: Experiment }) {
  const { id, status, design, imported, battery } = experiment;
  const queryClient = useQueryClient();
  const navigate = useNavigate();
  const act = useChange(id, (action: "pause" | "cancel") =>
    unwrap(api.POST(`/api/v1/experiments/{id}/${action}`, byId(id))),
  );
  const button = (action: typeof act.variables & string) => ({
    disabled: act.isPending || resume.isPending,
    busy: act.isPending && act.variables === action,
    onClick: () => act.mutate(action),
  });
  const resume = useChange(
    id,
    (query: { changed_code?: true }) =>
      unwrap(api.POST("/api/v1/experiments/{id}/resume", { params: { path: { id }, query } })),
    true,
  );
  const { absent } = useOwnAgents(experiment.own_agents);
  const elsewhere = absent.length > 0 ? experiment.resume_elsewhere : null;
  const retried = leftOver(experiment);

  async function remove() {
    await unwrap(api.DELETE("/api/v1/experiments/{id}", byId(id)));
    queryClient.removeQueries({ queryKey: ["experiments"] });
    await navigate({ to: "/experiments" });
    queryClient.removeQueries(experimentQuery(id));
  }

  return (
    <>
      <Acting>
        {experiment.room && <RoomLink experiment={id} />}
        {isActive(status) && !experiment.room && (
          <Button icon={Pause} {...button("pause")}>
            Pause
          </Button>
        )}
        {canResume(experiment) && !elsewhere && (
          <ResumeButton disabled={act.isPending} onResume={resume.mutateAsync}>
            {retried ? `Retry ${retried}` : "Resume"}
          </ResumeButton>
        )}
        {!isEnded(status) && !imported && !experiment.room && (
          <Button icon={Ban} {...button("cancel")}>
            Cancel
          </Button>
        )}
        {design && !imported && battery === null && (
          <ExtendButton experiment={experiment} design={design} elsewhere={elsewhere} />
        )}
        {design && (
          <Link to="/new-experiment" search={{ from: id }} className={buttonStyle()}>
            <CopyPlus />
            Duplicate and edit
          </Link>
        )}
      </Acting>
      <ExportButton id={id} playing={isActive(status)} />
      <Acting>
        <DeleteButton
          what={`experiment ${id}`}
          consequence="All its matches, prompts and replies go with it, and forks of its matches lose the prompts of the rounds they copied. This cannot be undone."
          onDelete={remove}
        />
      </Acting>
    </>
  );
}
