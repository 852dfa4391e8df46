import { Card } from "@/components/ui/card";
import { PagedTable } from "@/components/ui/paged-table";
import { Td, Th } from "@/components/ui/table";
import type { Slice } from "../slice";
import { MatchesCell, MetricCells, MetricHeads, OVER_REPLICATES, SubjectCell } from "./cells";
import { ranked } from "./ranks";

const METRICS = ["payoff", "cooperation", "mutual_cooperation", "exploiting", "exploited"];

export function Standings({ slice }: { slice: Slice }) {
  const { rows, ofConditions } = ranked(slice);
  const several = rows.some((row) => slice.conditionOf(row));
  return (
    <Card
      flush
      title="Standings"
      description={`${ofConditions ? "The conditions, ranked by" : several ? "Ranked within each condition by" : "By"} points per round, with every opponent weighed alike. ${OVER_REPLICATES}`}
    >
      <PagedTable
        label="Standings"
        rows={rows}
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
