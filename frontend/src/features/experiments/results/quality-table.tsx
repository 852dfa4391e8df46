import { LinkedCell } from "@/components/results/linked-cell";
import { StatValue } from "@/components/results/stat";
import { Card } from "@/components/ui/card";
import { PagedTable } from "@/components/ui/paged-table";
import { Td, Th } from "@/components/ui/table";
import { Term } from "@/components/ui/tooltip";
import { number, percent } from "@/lib/format";
import type { Slice } from "../slice";
import { SubjectCell } from "./cells";

const COUNTS = [
  { key: "completed", label: "Completed", about: "Only these matches enter means." },
  { key: "failed", label: "Failed", about: "Matches that stopped on an error, such as unreadable replies." },
  { key: "unfinished", label: "Unfinished", about: "Matches still to come, running, paused or cancelled." },
  { key: "reasked", label: "Re-asked", about: "Moves for which the first reply stated no move." },
  { key: "cut_off", label: "Cut off", about: "Moves for which a reply hit the token cap." },
] as const;

const share = (value: number | null | undefined) => percent(value, 1);

export function QualityTable({ slice }: { slice: Slice }) {
  const rows = slice.standings;
  const partial = rows.some(({ quality }) => quality.cooperation_all_rounds !== null);
  const reasked = rows.some(({ quality }) => quality.cooperation_without_reasked !== null);
  const models = rows.some(({ quality }) => quality.models.length > 0);
  if (rows.length === 0) return null;
  return (
    <Card
      flush
      title="Data quality"
      description="What each agent’s results stand on, and how much that could matter."
    >
      <PagedTable
        label="Data quality by agent"
        rows={rows}
        head={
          <>
            <Th pinned>Agent</Th>
            {COUNTS.map(({ key, label, about }) => (
              <Th key={key} numeric>
                <Term explanation={about}>{label}</Term>
              </Th>
            ))}
            <Th numeric>Cooperation</Th>
            {partial && (
              <Th numeric>
                <Term explanation="Cooperation over every round played, also in matches that did not complete.">
                  In all rounds
                </Term>
              </Th>
            )}
            {reasked && (
              <Th numeric>
                <Term explanation="Cooperation with the re-asked moves left out.">Without re-asks</Term>
              </Th>
            )}
            {models && <Th>Answered by</Th>}
          </>
        }
      >
        {(row) => (
          <>
            <SubjectCell slice={slice} subject={row} />
            {COUNTS.map(({ key }) => (
              <LinkedCell key={key} link={slice.matchesOf(row)}>
                <span className={row.quality[key] === 0 ? "text-muted" : "font-medium"}>
                  {number(row.quality[key])}
                </span>
              </LinkedCell>
            ))}
            <Td numeric>
              <StatValue stat={row.metrics.cooperation} format={share} n={row.matches} />
            </Td>
            {partial && <Td numeric>{share(row.quality.cooperation_all_rounds)}</Td>}
            {reasked && (
              <Td numeric>
                <StatValue
                  stat={row.quality.cooperation_without_reasked ?? undefined}
                  format={share}
                  n={row.matches}
                />
              </Td>
            )}
            {models && (
              <Td className="min-w-36 text-xs">
                {row.quality.models.join(", ") || "–"}
                {row.quality.refused_parameters.length > 0 && (
                  <span className="block text-caution">
                    Refused {row.quality.refused_parameters.join(", ")}
                  </span>
                )}
              </Td>
            )}
          </>
        )}
      </PagedTable>
    </Card>
  );
}
