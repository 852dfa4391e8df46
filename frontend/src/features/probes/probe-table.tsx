import { RoundsPattern } from "@/components/moves/rounds-pattern";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { PagedTable } from "@/components/ui/paged-table";
import { Td, Th } from "@/components/ui/table";
import { Term } from "@/components/ui/tooltip";
import { toCsv } from "@/lib/csv";
import { download } from "@/lib/download";
import { percent } from "@/lib/format";
import { PASTS, type Row, rowOf, situationOf } from "./pasts";
import type { Probe } from "./runs";
import { intervalText, ShareBar } from "./share-bar";

const PAGE_SIZE = 21;

function basisOf(table: Row[]): string {
  const sampled = "with Wilson’s 95% interval and the model’s reasoning";
  if (!table.some((row) => row.from_logprobs)) return sampled;
  const read = "read from the model’s token probabilities, so with no interval";
  return table.some((row) => !row.from_logprobs && row.n > 0) ? `${read}, or else sampled, ${sampled}` : read;
}

export function ProbeTable({ probe, onOpen }: { probe: Probe; onOpen: (row: Row) => void }) {
  const histories = [...new Set(probe.table.map(({ recent }) => recent.join(" ")))];
  // Otherwise the first page would hold only short openings, and nothing of the two pasts.
  if (histories.length > PAGE_SIZE) histories.sort((a, b) => b.length - a.length);

  function save() {
    const rows = probe.table.map(({ questions: _, ...row }) => ({ ...row, recent: row.recent.join(" ") }));
    download(`probe-${probe.id}.csv`, new Blob([toCsv(rows)], { type: "text/csv;charset=utf-8" }));
  }
  const head = (
    <>
      <Th className="w-0 max-sm:whitespace-normal!">
        <Term explanation="Oldest on the left, with the agent’s own move on top.">Last rounds</Term>
      </Th>
      {Object.values(PASTS).map(({ label, about }) => (
        <Th key={label} className="w-1/3 max-sm:whitespace-normal!">
          <Term explanation={about}>{label}</Term>
        </Th>
      ))}
    </>
  );
  return (
    <Card
      flush
      title="Chance of cooperating"
      description={`In each situation, ${basisOf(probe.table)}. The agent’s own moves are on top. Click one for its prompt and raw replies.`}
      actions={
        <Button aria-label="Download the table as CSV" variant="ghost" size="sm" onClick={save}>
          CSV
        </Button>
      }
    >
      <PagedTable label="Situations" head={head} rows={histories} size={PAGE_SIZE}>
        {(history) => (
          <>
            <Th scope="row">
              {history ? (
                <RoundsPattern label={history} rounds={history.split(" ")} />
              ) : (
                <span className="text-muted">None</span>
              )}
            </Th>
            {Object.keys(PASTS)
              .flatMap((past) => rowOf(probe, past, history) ?? [])
              .map((row, _, { length }) => (
                // A history shorter than the depth can only be an opening.
                <Td key={row.past} colSpan={length === 1 ? 3 : 1} className="align-top">
                  <Finding row={row} onOpen={() => onOpen(row)} />
                </Td>
              ))}
          </>
        )}
      </PagedTable>
    </Card>
  );
}

function Finding({ row, onOpen }: { row: Row; onOpen: () => void }) {
  const { p_cooperate, n, reasked, reasoning } = row;
  return (
    <button
      type="button"
      className="-m-1.5 flex w-[calc(100%+0.75rem)] flex-col gap-1 rounded-md p-1.5 text-left -outline-offset-1 hover:bg-sunken"
      onClick={onOpen}
    >
      <span className="sr-only">{situationOf(row)}: </span>
      {p_cooperate === null ? (
        <span className="text-muted">No move yet</span>
      ) : (
        <span className="grid w-full items-center gap-x-3 gap-y-1 tabular-nums lg:grid-cols-[3.25rem_5rem_1fr]">
          <span className="whitespace-nowrap font-semibold">{percent(p_cooperate)} C</span>
          <span className="max-w-20">
            <ShareBar ofMoves share={p_cooperate} {...row} />
          </span>
          <span className="text-muted text-xs max-sm:sr-only">
            {row.from_logprobs ? "from token probabilities" : `${intervalText(row)}, n = ${n}`}
            {reasked > 0 && `, ${reasked} re-asked`}
          </span>
        </span>
      )}
      {reasoning && (
        <span className="wrap-anywhere line-clamp-2 text-muted text-xs max-sm:hidden">{reasoning}</span>
      )}
    </button>
  );
}
