import { Link } from "@tanstack/react-router";
import type { Match } from "@/api/types";
import { Notice } from "@/components/ui/notice";
import { Warnings } from "@/components/ui/warnings";
import { ForkNotice } from "./forks/fork-cards";
import { isSecret } from "./seats";

type Props = {
  match: Match;
  lost: boolean;
  /** Only what stops play. */
  brief: boolean;
  onOpen: (round: number) => void;
};

export function MatchNotices({ match, lost, brief, onOpen }: Props) {
  const next = match.rounds_played + 1;
  return (
    <>
      {lost && (
        <Notice tone="caution">
          The server is not answering. Check that it is running; this page catches up by itself.
        </Notice>
      )}
      {match.error && (
        <Notice tone={match.status === "failed" ? "danger" : "caution"}>
          {match.error.message}{" "}
          {match.usage.calls + match.usage.failed_calls > 0 && !isSecret(match) && (
            <button
              type="button"
              className="font-medium underline underline-offset-2"
              onClick={() => onOpen(next)}
            >
              See the calls of round {next}
            </button>
          )}
        </Notice>
      )}
      {!brief && <ForkNotice match={match} />}
      {match.origin && !match.fork && match.origin !== "imported" && <Notice>{match.origin}</Notice>}
      {!brief && match.simulated && (
        <Notice>
          Simulated: personas follow their rules here, and no model plays them. To read a model’s reasoning,{" "}
          <Link to="/" search={{ a: match.agent_a, b: match.agent_b }} className="link">
            play with one
          </Link>
          .
        </Notice>
      )}
      {!brief && <Warnings of={match.warnings} />}
    </>
  );
}
