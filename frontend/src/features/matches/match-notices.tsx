import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import clsx from "clsx";
import { versionsQuery } from "@/api/matches";
import { ownAgentsOf } from "@/api/own-agents";
import { type Match, SEATS } from "@/api/types";
import { PendingCalls } from "@/components/calls/pending-calls";
import { SettingWarnings } from "@/components/game-settings/setting-warnings";
import { ResumeNotice } from "@/components/runs/resume-notice";
import { Notice } from "@/components/ui/notice";
import { ForkNotice } from "./forks/fork-cards";
import { MatchStopNotice } from "./match-stop-notice";
import { agentSlugOf, isBeingPlayedByHand } from "./seats";

type Props = {
  match: Match;
  lost: boolean;
  /** Only what stops play. */
  brief: boolean;
  onOpen: (round: number) => void;
  onFork?: (round: number) => void;
};

export function MatchNotices({ match, lost, brief, onOpen, onFork }: Props) {
  const versions = useQuery(versionsQuery(match.id)).data;
  const [a, b] = SEATS.map((seat) => {
    const player = match.players[seat];
    return player.traits.waits_for_person || versions?.[seat] ? agentSlugOf(player) : undefined;
  });
  return (
    <>
      {lost && (
        <Notice tone="caution">
          The server is not answering. Check that it is running; this page catches up by itself.
        </Notice>
      )}
      <MatchStopNotice match={match} onOpen={onOpen} onFork={brief ? undefined : onFork} />
      <ResumeNotice elsewhere={match.resume_elsewhere} agents={ownAgentsOf(match)} />
      <PendingCalls
        route="/api/v1/matches/{id}/pending-calls"
        id={match.id}
        active={match.status === "running" && SEATS.some((seat) => match.players[seat].traits.makes_calls)}
      />
      {!brief && <ForkNotice match={match} />}
      {match.origin && !match.fork && match.origin !== "imported" && <Notice>{match.origin}</Notice>}
      {!brief && match.simulated && (
        // Above a phone's move buttons the ribbons need this room, and the badges say the same.
        <div className={clsx(isBeingPlayedByHand(match) && "max-md:hidden")}>
          <Notice>
            Simulated: personas follow their rules here, and no model plays them. To read a model’s reasoning,{" "}
            <Link to="/" search={{ a, b }} className="link">
              play with one
            </Link>
            .
          </Notice>
        </div>
      )}
      {!brief && <SettingWarnings of={match.warnings} />}
    </>
  );
}
