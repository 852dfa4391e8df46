import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { isPassing } from "@/api/client";
import { matchesQuery, matchQuery } from "@/api/matches";
import type { Match } from "@/api/types";
import { MatchTable } from "@/components/runs/match-table";
import { Card } from "@/components/ui/card";
import { Notice } from "@/components/ui/notice";
import { number, plural } from "@/lib/format";

const MOST_LISTED = 20;

/** The match that a fork branches from. */
export function useOriginal({ fork }: Match) {
  return useQuery({ ...matchQuery(fork?.match ?? 0), enabled: fork !== null });
}

export function ForkNotice({ match }: { match: Match }) {
  const { error } = useOriginal(match);
  if (!match.fork) return null;
  return (
    <Notice>
      {match.origin}{" "}
      {error && !isPassing(error) ? (
        "The original has been deleted, with the prompts and raw replies of the copied rounds."
      ) : (
        <Link to="/matches/$id" params={{ id: String(match.fork.match) }} className="link">
          Open the original
        </Link>
      )}
    </Notice>
  );
}

function useForks({ id }: Match) {
  return useQuery({ ...matchesQuery({ fork_of: id, limit: MOST_LISTED }), placeholderData: undefined }).data;
}

/** What deleting a match does to its forks, if it has any. */
export function ForksAtStake({ match }: { match: Match }) {
  const forks = useForks(match);
  if (!forks?.total) return null;
  return (
    <Notice tone="caution">
      It has {plural(forks.total, "fork")}. A fork keeps its moves and reasoning, but loses the prompts and
      raw replies of the rounds that it copied from this match.
    </Notice>
  );
}

export function ForkCards({ match }: { match: Match }) {
  const original = useOriginal(match).data;
  const forks = useForks(match);
  return (
    <>
      {match.fork && original && (
        <Card flush title="Both lines" description="The original above, and this fork below.">
          <MatchTable label="The original and this fork" matches={[original, match]} />
        </Card>
      )}
      {forks && forks.total > 0 && (
        <Card
          flush
          title="Forks of this match"
          description={forks.total > MOST_LISTED && `The latest ${MOST_LISTED} of ${number(forks.total)}.`}
        >
          <MatchTable label="Forks" matches={forks.items} />
        </Card>
      )}
    </>
  );
}
