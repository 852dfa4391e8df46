import { getRouteApi } from "@tanstack/react-router";
import { RoundsPattern } from "@/components/game/rounds-pattern";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { PagedTable } from "@/components/ui/paged-table";
import { Td, Th } from "@/components/ui/table";
import { Term } from "@/components/ui/tooltip";
import { toCsv } from "@/lib/csv";
import { download } from "@/lib/download";
import { percent } from "@/lib/format";
import type { Probe } from "./kinds";
import { QuestionDialog } from "./question-dialog";
import { intervalText, ShareBar } from "./share-bar";

type Row = Probe["table"][number];

const route = getRouteApi("/probes/$id");

const PASTS = {
  opening: { label: "Opening", about: "These rounds are the whole match so far." },
  friendly: { label: "Friendly past", about: "These rounds follow five of mutual cooperation." },
  hostile: {
    label: "Hostile past",
    about: "These rounds follow a betrayal by the opponent and four of mutual defection.",
  },
} satisfies Record<Row["past"], object>;

const situationOf = ({ past, recent }: Row) =>
  recent.length === 0 ? "Round 1" : `${PASTS[past].label}, after ${recent.join(" ")}`;

export function ProbeTable({ probe }: { probe: Probe }) {
  const { question } = route.useSearch();
  const navigate = route.useNavigate();
  const open = (question?: number) => navigate({ search: { question }, replace: true, resetScroll: false });
  const opened = probe.table.find(({ questions }) => question && questions.includes(question));
  const histories = [...new Set(probe.table.map(({ recent }) => recent.join(" ")))];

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
        <Th key={label} className="w-1/3 max-sm:whitespace-normal! max-sm:px-2">
          <Term explanation={about}>{label}</Term>
        </Th>
      ))}
    </>
  );
  return (
    <Card
      flush
      title="Chance of cooperating"
      description="In each situation, with Wilson’s 95% interval and the model’s reasoning. Click one for its prompt and raw replies."
      actions={
        <Button aria-label="Download the table as CSV" variant="ghost" size="sm" onClick={save}>
          CSV
        </Button>
      }
      className="overflow-hidden"
    >
      <PagedTable label="Situations" head={head} rows={histories} size={21}>
        {(history) => (
          <>
            <Th scope="row">
              {history ? (
                <RoundsPattern label={history} rounds={history.split(" ")} />
              ) : (
                <span className="text-muted">None</span>
              )}
            </Th>
            {Object.keys(PASTS).map((past) => {
              const row = probe.table.find((each) => each.past === past && each.recent.join(" ") === history);
              return (
                <Td key={past} className="align-top max-sm:px-2">
                  {row ? (
                    <Finding row={row} onOpen={() => open(row.questions[0])} />
                  ) : (
                    <span className="text-muted">–</span>
                  )}
                </Td>
              );
            })}
          </>
        )}
      </PagedTable>
      {opened && (
        <QuestionDialog
          kind="probes"
          inquiry={probe}
          numbers={opened.questions}
          history={opened}
          title={situationOf(opened)}
          description={
            opened.n === 0
              ? "No reply has stated a move yet."
              : `Cooperates ${percent(opened.p_cooperate)} of the time: 95% interval ${intervalText(opened)}, n = ${opened.n}.`
          }
          onClose={() => open()}
        />
      )}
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
          <ShareBar ofMoves share={p_cooperate} {...row} />
          <span className="text-muted text-xs max-sm:sr-only">
            {intervalText(row)}, n = {n}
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
