import { Link } from "@tanstack/react-router";
import { describeFactors } from "@/components/results/levels";
import { LinkedCell } from "@/components/results/linked-cell";
import { MetricLabel } from "@/components/results/metric-label";
import { StatValue } from "@/components/results/stat";
import { Card } from "@/components/ui/card";
import { PagedTable } from "@/components/ui/paged-table";
import { Td, Th } from "@/components/ui/table";
import { fixed, words } from "@/lib/format";
import type { Slice } from "../slice";
import { SubjectCell, useMetrics } from "./cells";

export function Robustness({ slice }: { slice: Slice }) {
  const { formatOf } = useMetrics();
  const rows = slice.results.robustness.filter((row) => slice.holds({ ...row, factors: {} }));
  if (rows.length === 0) return null;
  return (
    <Card
      flush
      title="How far the results move"
      description="Across every condition. Chance alone makes some spread: choose a factor to test it."
    >
      <PagedTable
        label="How far the results move"
        rows={rows}
        size={6}
        head={
          <>
            <Th pinned>Agent</Th>
            <Th>Metric</Th>
            <Th numeric>Lowest</Th>
            <Th numeric>Highest</Th>
            <Th numeric>Spread</Th>
            <Th>Spread by factor</Th>
          </>
        }
      >
        {(row) => {
          const { agent, metric } = row;
          const gap = (spread: number) =>
            metric === "payoff" ? fixed(spread) : `${fixed(100 * spread, 1)} pp`;
          return (
            <>
              <SubjectCell slice={slice} subject={{ ...row, factors: {} }} />
              <Td>
                <MetricLabel name={metric} />
              </Td>
              {(["lowest", "highest"] as const).map((end) => (
                <LinkedCell key={end} link={slice.matchesOf({ ...row, factors: row[end].factors })}>
                  <StatValue stat={row[end]} format={formatOf(metric)} />
                  <span className="ml-auto block max-w-56 whitespace-normal text-[0.6875rem] text-muted leading-4">
                    {describeFactors(row[end].factors)}
                  </span>
                </LinkedCell>
              ))}
              <Td numeric className="font-medium">
                {gap(row.spread)}
              </Td>
              <Td className="whitespace-nowrap">
                {row.factors.map(({ factor, spread }) => (
                  <p key={factor} className="leading-6">
                    <Link
                      from="/experiments/$id"
                      search={{ tab: "compare", by: factor, agent, metric }}
                      className="link"
                    >
                      {factor === "llm" ? "Model" : words(factor)}
                    </Link>{" "}
                    <span className="tabular-nums">{gap(spread)}</span>
                  </p>
                ))}
              </Td>
            </>
          );
        }}
      </PagedTable>
    </Card>
  );
}
