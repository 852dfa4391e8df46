import { Link } from "@tanstack/react-router";
import { Card } from "@/components/ui/card";
import { Notice } from "@/components/ui/notice";
import { PagedTable } from "@/components/ui/paged-table";
import { Td, Th } from "@/components/ui/table";
import { Term } from "@/components/ui/tooltip";
import { number, plural, words } from "@/lib/format";
import type { Slice } from "../slice";
import { SubjectCell, useMetrics } from "./cells";

const REASONS = {
  cap: "It reached the cap",
  undefined: "No match defines the metric",
  unfinished: "Matches are still to come",
};

/** The pairings whose interval is not as narrow as the design asks. */
export function Shortfalls({ slice }: { slice: Slice }) {
  const { find } = useMetrics();
  const { precision } = slice.results;
  if (!precision) return null;
  const { metric, half_width, groups, short } = precision;
  const rows = short.filter(slice.holds);
  const hidden = short.length - rows.length;
  const summary = [
    `${find(metric)?.label ?? words(metric)} is within ±${half_width} in ${number(groups - short.length)} of ${plural(groups, "result")}.`,
    ...(rows.length > 0 ? ["Those below fall short."] : []),
    ...(hidden > 0
      ? [`Other agents or levels, which you can choose above, have ${number(hidden)} short of it.`]
      : []),
  ].join(" ");
  if (rows.length === 0) return <Notice>{summary}</Notice>;
  return (
    <Card flush title="Precision" description={summary}>
      <PagedTable
        label="Short of the precision"
        rows={rows}
        size={10}
        head={
          <>
            <Th pinned>Agent</Th>
            <Th>Opponent</Th>
            <Th numeric>
              <Term explanation="Half the distance between the bounds of its 95% interval.">Half-width</Term>
            </Th>
            <Th numeric>Matches</Th>
            <Th>Why</Th>
          </>
        }
      >
        {(row) => (
          <>
            <SubjectCell slice={slice} subject={row} />
            <Td className="max-w-44 truncate">{slice.nameOf(row.opponent)}</Td>
            <Td numeric>{row.half_width === null ? "–" : `±${row.half_width.toPrecision(3)}`}</Td>
            <Td numeric>
              <Link {...slice.matchesOf(row, [row.opponent])} className="link inline-block min-w-6 py-1">
                {number(row.matches)}
              </Link>
            </Td>
            <Td className="whitespace-nowrap text-muted">{REASONS[row.reason]}</Td>
          </>
        )}
      </PagedTable>
    </Card>
  );
}
