import { Link } from "@tanstack/react-router";
import { useState } from "react";
import type { Results } from "@/api/experiments";
import { Card } from "@/components/ui/card";
import { Dialog } from "@/components/ui/dialog";
import { PagedTable } from "@/components/ui/paged-table";
import { Td, Th } from "@/components/ui/table";
import { number, plural, words } from "@/lib/format";
import type { Slice } from "../slice";
import { MetricCells, MetricHeads, OVER_REPLICATES, SubjectCell } from "./cells";

type Row = Results["adherence"][number];

export function Adherence({ slice }: { slice: Slice }) {
  const [opened, setOpened] = useState<Row>();
  const rows = slice.results.adherence.filter(slice.holds);
  const names = [...new Set(rows.flatMap(({ metrics }) => Object.keys(metrics)))];
  if (rows.length === 0) return null;
  return (
    <Card
      flush
      title="Adherence"
      description={`How closely each persona kept to its own rule. ${OVER_REPLICATES}`}
    >
      <PagedTable
        label="Adherence"
        rows={rows}
        head={
          <>
            <Th pinned>Agent</Th>
            <Th>Rule</Th>
            <MetricHeads names={names} />
            <Th numeric>Against the rule</Th>
          </>
        }
      >
        {(row) => (
          <>
            <SubjectCell slice={slice} subject={row} />
            <Td className="whitespace-nowrap text-muted">{words(row.persona_type ?? "")}</Td>
            <MetricCells names={names} metrics={row.metrics} link={slice.matchesOf(row)} />
            <Td numeric>
              {row.deviations > 0 ? (
                <button type="button" className="link py-1" onClick={() => setOpened(row)}>
                  {plural(row.deviations, "move")}
                </button>
              ) : (
                <span className="text-muted">{row.metrics.adherence ? "None" : "–"}</span>
              )}
            </Td>
          </>
        )}
      </PagedTable>
      {opened && <Deviations slice={slice} row={opened} onClose={() => setOpened(undefined)} />}
    </Card>
  );
}

function Deviations({ slice, row, onClose }: { slice: Slice; row: Row; onClose: () => void }) {
  const condition = slice.conditionOf(row);
  const unlisted = row.deviations - row.examples.reduce((sum, { total }) => sum + total, 0);
  return (
    <Dialog
      title={`Where ${slice.nameOf(row.agent)} left its rule`}
      description={[condition && `With ${condition}`, "Open a round for its prompt and the reply."]
        .filter(Boolean)
        .join(". ")}
      onClose={onClose}
    >
      <ul className="flex flex-col gap-3">
        {row.examples.map(({ match, seat, opponent, rounds, total }) => (
          <li key={`${match}${seat}`}>
            <p className="mb-1 text-muted text-xs">
              Match {match}, against {slice.nameOf(opponent)}
            </p>
            <div className="flex flex-wrap items-center gap-1">
              {rounds.map((round) => (
                <Link
                  key={round}
                  to="/matches/$id"
                  params={{ id: String(match) }}
                  search={{ round }}
                  aria-label={`Round ${round} of match ${match}`}
                  className="min-w-8 rounded bg-sunken px-2 py-1 text-center tabular-nums hover:bg-accent-soft"
                >
                  {round}
                </Link>
              ))}
              {total > rounds.length && (
                <span className="px-1 text-muted">and {number(total - rounds.length)} more</span>
              )}
            </div>
          </li>
        ))}
      </ul>
      {unlisted > 0 && <p className="text-muted">Later matches hold {plural(unlisted, "more such move")}.</p>}
    </Dialog>
  );
}
