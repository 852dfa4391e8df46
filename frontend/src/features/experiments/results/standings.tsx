import { Card } from "@/components/ui/card";
import { PagedTable } from "@/components/ui/paged-table";
import { Td, Th } from "@/components/ui/table";
import { conditionKey, type Slice } from "../slice";
import { MatchesCell, MetricCells, MetricHeads, OVER_REPLICATES, SubjectCell } from "./cells";

const METRICS = ["payoff", "cooperation", "mutual_cooperation", "exploiting", "exploited"];

export function Standings({ slice }: { slice: Slice }) {
  // Ranks count opponents too, so they would have gaps where those are not shown.
  const ranked = slice.agent ? slice.standings : withoutGaps(slice.standings);
  return (
    <Card
      flush
      title="Standings"
      description={`By points per round, with every opponent weighed alike. ${OVER_REPLICATES}`}
    >
      <PagedTable
        label="Standings"
        rows={ranked}
        head={
          <>
            <Th className="w-0 max-sm:pr-0">Rank</Th>
            <Th pinned>Agent</Th>
            <MetricHeads names={METRICS} />
            <Th numeric>Matches</Th>
          </>
        }
      >
        {(standing) => {
          const link = slice.matchesOf(standing);
          return (
            <>
              <Td className="text-muted tabular-nums">{standing.rank ?? "–"}</Td>
              <SubjectCell slice={slice} subject={standing} />
              <MetricCells names={METRICS} metrics={standing.metrics} n={standing.matches} link={link} />
              <MatchesCell {...standing} link={link} />
            </>
          );
        }}
      </PagedTable>
    </Card>
  );
}

/** Ranks among these rows alone, which come in order within each condition. Ties share a rank. */
function withoutGaps(standings: Slice["standings"]) {
  const leagues = new Map<string, number[]>();
  return standings.map((standing) => {
    if (standing.rank === null) return standing;
    const league = [...(leagues.get(conditionKey(standing.factors)) ?? []), standing.rank];
    leagues.set(conditionKey(standing.factors), league);
    return { ...standing, rank: league.indexOf(standing.rank) + 1 };
  });
}
