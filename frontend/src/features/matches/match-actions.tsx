import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Ban, GitFork, Play, Presentation, Repeat } from "lucide-react";
import { api, unwrap } from "@/api/client";
import { matchPath, matchQuery } from "@/api/matches";
import { isEnded, isResumable } from "@/api/status";
import type { Match } from "@/api/types";
import { Acting } from "@/components/ui/acting";
import { Button } from "@/components/ui/button";
import { DeleteButton } from "@/components/ui/delete-button";
import { useWatchMatch } from "@/hooks/use-watch-match";
import { humanSeat, isSecret } from "./seats";

type Props = { match: Match; onResume: () => void; onFork?: () => void; onProject: () => void };

export function MatchActions({ match, onResume, onFork, onProject }: Props) {
  const queryClient = useQueryClient();
  const navigate = useNavigate();
  const watch = useWatchMatch();
  const playedHere = !match.origin || match.fork !== null;
  // Its seed is out, so the person could know what is to come.
  const givenUp = match.status === "cancelled" && humanSeat(match);
  const path = matchPath(match.id);
  const { queryKey } = matchQuery(match.id);
  const act = useMutation({
    mutationFn: (action: "cancel" | "resume") => unwrap(api.POST(`/api/v1/matches/{id}/${action}`, path)),
    onSuccess: (_match, action) => action === "resume" && onResume(),
    onSettled: () => queryClient.invalidateQueries({ queryKey }),
  });
  const rematch = useMutation({
    mutationFn: () => unwrap(api.POST("/api/v1/matches/{id}/rematch", path)),
    onSuccess: (made) => watch(made),
  });

  async function remove() {
    await unwrap(api.DELETE("/api/v1/matches/{id}", path));
    queryClient.removeQueries({ queryKey: ["matches"] });
    await navigate({ to: "/matches" });
    queryClient.removeQueries({ queryKey });
  }

  return (
    <>
      <Acting>
        {isResumable(match.status) && playedHere && !givenUp && (
          <Button variant="primary" icon={Play} busy={act.isPending} onClick={() => act.mutate("resume")}>
            Resume
          </Button>
        )}
        {(!isEnded(match.status) || isSecret(match)) && (
          <Button icon={Ban} busy={act.isPending} onClick={() => act.mutate("cancel")}>
            Cancel
          </Button>
        )}
        {isEnded(match.status) && playedHere && (
          <Button icon={Repeat} busy={rematch.isPending} onClick={() => rematch.mutate()}>
            Rematch
          </Button>
        )}
      </Acting>
      {onFork && (
        <Button icon={GitFork} onClick={onFork}>
          Fork
        </Button>
      )}
      <Button icon={Presentation} onClick={onProject}>
        Projector
      </Button>
      {match.experiment === null && (
        <Acting>
          <DeleteButton
            what={`match ${match.id}`}
            consequence="Its rounds, prompts and replies go with it. This cannot be undone."
            onDelete={remove}
          />
        </Acting>
      )}
    </>
  );
}
