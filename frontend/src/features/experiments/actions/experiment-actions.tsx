import { useQueryClient } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { Ban, CopyPlus, Pause, Play } from "lucide-react";
import { api, unwrap } from "@/api/client";
import { type Experiment, experimentPath, experimentQuery } from "@/api/experiments";
import { isActive, isEnded, isResumable } from "@/api/status";
import { Acting } from "@/components/ui/acting";
import { Button, buttonStyle } from "@/components/ui/button";
import { DeleteButton } from "@/components/ui/delete-button";
import { plural } from "@/lib/format";
import { ExportButton } from "./export-button";
import { ExtendButton } from "./extend-button";
import { useChange } from "./use-change";

export function ExperimentActions({ experiment }: { experiment: Experiment }) {
  const { id, status, progress, design } = experiment;
  const queryClient = useQueryClient();
  const navigate = useNavigate();
  const act = useChange(id, (action: "pause" | "resume" | "cancel") =>
    unwrap(api.POST(`/api/v1/experiments/{id}/${action}`, experimentPath(id))),
  );
  const button = (action: typeof act.variables & string) => ({
    disabled: act.isPending,
    busy: act.isPending && act.variables === action,
    onClick: () => act.mutate(action),
  });
  const leftOver = status === "completed" && design !== null ? progress.failed + progress.cancelled : 0;

  async function remove() {
    await unwrap(api.DELETE("/api/v1/experiments/{id}", experimentPath(id)));
    queryClient.removeQueries({ queryKey: ["experiments"] });
    await navigate({ to: "/experiments" });
    queryClient.removeQueries(experimentQuery(id));
  }

  return (
    <>
      <Acting>
        {isActive(status) && (
          <Button icon={Pause} {...button("pause")}>
            Pause
          </Button>
        )}
        {(isResumable(status) || leftOver > 0) && (
          <Button variant="primary" icon={Play} {...button("resume")}>
            {leftOver > 0 ? `Retry ${plural(leftOver, "match", "matches")}` : "Resume"}
          </Button>
        )}
        {!isEnded(status) && (
          <Button icon={Ban} {...button("cancel")}>
            Cancel
          </Button>
        )}
        {design && <ExtendButton experiment={experiment} design={design} />}
        {design && (
          <Link to="/new-experiment" search={{ from: id }} className={buttonStyle()}>
            <CopyPlus />
            Duplicate and edit
          </Link>
        )}
      </Acting>
      <ExportButton id={id} />
      <Acting>
        <DeleteButton
          what={`experiment ${id}`}
          consequence="All its matches, prompts and replies go with it. This cannot be undone."
          onDelete={remove}
        />
      </Acting>
    </>
  );
}
