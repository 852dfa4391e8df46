import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { GitFork, Pencil, ScanSearch } from "lucide-react";
import { versionsQuery } from "@/api/matches";
import { type Match, SEATS } from "@/api/types";
import { ReasonText } from "@/components/runs/reason-text";
import { Button, buttonStyle } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { agentNameOf, agentSlugOf, isSecret } from "./seats";

type Props = {
  match: Match;
  onOpen: (round: number) => void;
  /** Left out where no fork can be made. */
  onFork?: (round: number) => void;
};

/** Why a match has stopped, and the ways on from there. */
export function MatchStopNotice({ match, onOpen, onFork }: Props) {
  const versions = useQuery(versionsQuery(match.id)).data;
  const { error, usage, players } = match;
  if (!error) return null;
  const next = match.rounds_played + 1;
  const asked = SEATS.filter((seat) => players[seat].model);
  const fixable = onFork && asked.length > 0 && error.code !== "budget";
  const editable = asked.filter(
    (seat) => versions?.[seat] && (seat === "a" || agentSlugOf(players.a) !== agentSlugOf(players.b)),
  );
  const edited = editable
    .filter((seat) => versions?.[seat] === "earlier")
    .map((seat) => agentNameOf(players[seat]));
  return (
    <Notice tone={match.status === "failed" ? "danger" : "caution"}>
      {error.field?.startsWith("budget") ? (
        `${error.cause} Raise it on the experiment’s page.`
      ) : (
        <ReasonText reason={error} />
      )}
      {fixable && edited.length > 0 && (
        <p className="mt-1 font-medium">
          Resume and Rematch do not use the edits to {edited.join(" and ")}. “Go on with a change” does.
        </p>
      )}
      <div className="mt-2 flex flex-wrap gap-2 empty:hidden">
        {usage.calls + usage.failed_calls > 0 && !isSecret(match) && (
          <Button size="sm" icon={ScanSearch} onClick={() => onOpen(next)}>
            See the calls of round {next}
          </Button>
        )}
        {fixable && (
          <>
            {editable.map((seat) => (
              <Link
                key={seat}
                to="/agents/$slug/edit"
                params={{ slug: agentSlugOf(players[seat]) }}
                className={buttonStyle("secondary", "sm")}
              >
                <Pencil />
                <span className="max-w-48 truncate">Edit {agentNameOf(players[seat])}</span>
              </Link>
            ))}
            <Button size="sm" icon={GitFork} onClick={() => onFork(next)}>
              Go on with a change
            </Button>
          </>
        )}
      </div>
    </Notice>
  );
}
