import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Ban, GitFork, Presentation, Repeat } from "lucide-react";
import { useState } from "react";
import { hasPersona } from "@/api/agents";
import { api, byId, unwrap } from "@/api/client";
import { matchQuery, versionsQuery } from "@/api/matches";
import { ownAgentsOf, useOwnAgents } from "@/api/own-agents";
import { isEnded, isResumable } from "@/api/status";
import { type Match, SEATS } from "@/api/types";
import { ResumeButton } from "@/components/runs/resume-button";
import { Acting } from "@/components/ui/acting";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { DeleteButton } from "@/components/ui/delete-button";
import { useWatchMatch } from "@/hooks/use-watch-match";
import { ForksAtStake } from "./forks/fork-cards";
import { SeatCost } from "./seat-cost";
import { humanSeat, isInRoom, isSecret, otherSeat, seatName } from "./seats";

type Props = { match: Match; onResume: () => void; onFork?: () => void; onProject: () => void };

export function MatchActions({ match, onResume, onFork, onProject }: Props) {
  const queryClient = useQueryClient();
  const navigate = useNavigate();
  const watch = useWatchMatch();
  const [asking, ask] = useState<"cancel" | "rematch">();
  const paid = SEATS.flatMap((seat) => {
    const { agent, model } = match.players[seat];
    const opponent = match.players[otherSeat(seat)].agent;
    return hasPersona(agent) && model ? { name: seatName(match, seat), agent, model, opponent } : [];
  });
  const playedHere = (!match.origin || match.fork !== null) && !isInRoom(match);
  // Its seed is out, so the person could know what is to come.
  const givenUp = match.status === "cancelled" && humanSeat(match);
  const path = byId(match.id);
  const { queryKey } = matchQuery(match.id);
  const { absent, changed } = useOwnAgents(ownAgentsOf(match));
  const refresh = () => queryClient.invalidateQueries({ queryKey });
  const end = () => unwrap(api.POST("/api/v1/matches/{id}/cancel", path)).finally(refresh);
  const cancel = useMutation({ mutationFn: end });
  const playAgain = async () => watch(await unwrap(api.POST("/api/v1/matches/{id}/rematch", path)));
  const rematch = useMutation({ mutationFn: playAgain });

  async function resume(query: { changed_code?: true }) {
    await unwrap(api.POST("/api/v1/matches/{id}/resume", { params: { ...path.params, query } }))
      .then(() => onResume())
      .finally(refresh);
    await queryClient.invalidateQueries(versionsQuery(match.id));
  }

  async function remove() {
    await unwrap(api.DELETE("/api/v1/matches/{id}", path));
    queryClient.removeQueries({ queryKey: ["matches"] });
    await navigate({ to: "/matches" });
    queryClient.removeQueries({ queryKey });
  }

  return (
    <>
      <Acting>
        {isResumable(match.status) &&
          playedHere &&
          !givenUp &&
          !(match.resume_elsewhere && absent.length > 0) && (
            <ResumeButton disabled={cancel.isPending} onResume={resume}>
              Resume
            </ResumeButton>
          )}
        {(!isEnded(match.status) || isSecret(match)) && !isInRoom(match) && (
          <Button
            icon={Ban}
            busy={cancel.isPending}
            onClick={() => (humanSeat(match) ? ask("cancel") : cancel.mutate())}
          >
            Cancel
          </Button>
        )}
        {isEnded(match.status) && playedHere && absent.length + changed.length === 0 && (
          <Button
            icon={Repeat}
            busy={rematch.isPending}
            onClick={() => (paid.length > 0 ? ask("rematch") : rematch.mutate())}
          >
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
          >
            <ForksAtStake match={match} />
          </DeleteButton>
        </Acting>
      )}
      {asking === "cancel" && (
        <ConfirmDialog
          title="End this match?"
          description="Its rounds stay, and you see how you played. A person’s match cannot be resumed once it is cancelled."
          yes="End the match"
          no="Keep playing"
          onConfirm={end}
          onClose={() => ask(undefined)}
        />
      )}
      {asking === "rematch" && (
        <ConfirmDialog
          title="Play a rematch?"
          description="The same game with a new seed, and the players as they were in this match."
          yes="Play the rematch"
          no="Not now"
          variant="primary"
          onConfirm={playAgain}
          onClose={() => ask(undefined)}
        >
          <div>
            {paid.map((seat) => (
              <SeatCost key={seat.name} {...seat} game={match.game} />
            ))}
          </div>
        </ConfirmDialog>
      )}
    </>
  );
}
