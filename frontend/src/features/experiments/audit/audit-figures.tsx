import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { Schemas } from "@/api/client";
import { Card } from "@/components/ui/card";
import { PagedTable } from "@/components/ui/paged-table";
import { Td, Th } from "@/components/ui/table";
import { Term } from "@/components/ui/tooltip";
import { Warnings } from "@/components/ui/warnings";
import { number, percent, plural, words } from "@/lib/format";
import { LabelChip } from "./label-pad";

type Audit = Schemas["ReaderAudit"];
type Rate = Schemas["ErrorRate"];

const KINDS = ["wrong", "invented", "missed"] as const;
const ABOUT = {
  error: "The share of all replies for which the reader and the label disagree.",
  wrong: "The reply states one move, and the reader found the other.",
  invented: "The reply states no move, and the reader found one.",
  missed: "The reply states a move, and the reader found none, so it was not played.",
};

const share = (value: number | null) => percent(value, 1);
const interval = ({ ci_low, ci_high }: Rate) =>
  ci_low === null ? "cannot occur" : `${share(ci_low)} to ${share(ci_high)}`;

export function AuditFigures({ audit, action }: { audit: Audit; action: ReactNode }) {
  return (
    <>
      <Warnings of={audit.warnings} />
      <Card
        title="The reader’s error rate"
        description={`From ${plural(audit.labelled, "blind label")} on ${plural(audit.population, "reply", "replies")}, weighted by stratum, with 95% intervals. No played move was changed.`}
        actions={action}
      >
        <dl className="grid grid-cols-2 gap-4 md:grid-cols-4">
          {(["error", ...KINDS] as const).map((sort) => (
            <div key={sort}>
              <dt className="text-muted text-xs">
                <Term explanation={ABOUT[sort]}>
                  {sort === "error" ? "Any error" : `${words(sort)} move`}
                </Term>
              </dt>
              <dd className="tabular-nums">
                <span className="block font-semibold text-2xl tracking-tight">{share(audit[sort].rate)}</span>
                <span className="text-muted text-xs">
                  {interval(audit[sort])} · {number(audit[sort].count)} seen
                </span>
              </dd>
            </div>
          ))}
        </dl>
      </Card>
      <Card
        title="By rule"
        description="Rare rules are sampled more heavily, and weigh only as much as their replies."
        flush
      >
        <PagedTable
          label="Errors by rule"
          rows={audit.rules}
          head={
            <>
              <Th pinned>Rule</Th>
              {["Error rate", "Replies", "Labelled", ...KINDS.map(words)].map((name) => (
                <Th key={name} numeric>
                  {name}
                </Th>
              ))}
            </>
          }
        >
          {(row) => (
            <>
              <Th scope="row" pinned className="min-w-28">
                {row.rule}
              </Th>
              <Td numeric>
                <span className="block font-medium">{share(row.error.rate)}</span>
                <span className="block text-[0.6875rem] text-muted leading-4">{interval(row.error)}</span>
              </Td>
              {(["population", "labelled", ...KINDS] as const).map((key) => (
                <Td key={key} numeric className={row[key] === 0 ? "text-muted" : undefined}>
                  {number(row[key])}
                </Td>
              ))}
            </>
          )}
        </PagedTable>
      </Card>
      {audit.disagreements.length > 0 && <Disagreements of={audit.disagreements} />}
    </>
  );
}

function Disagreements({ of }: { of: Audit["disagreements"] }) {
  return (
    <Card title="Disagreements" description="Each link opens the round with its prompt and raw reply." flush>
      <PagedTable
        label="Disagreements"
        rows={of}
        head={["Reply", "Reader", "Label", "Error", "Rule"].map((name) => <Th key={name}>{name}</Th>)}
      >
        {(row) => (
          <>
            <Th scope="row" className="whitespace-nowrap">
              <Link
                to="/matches/$id"
                params={{ id: String(row.match) }}
                search={{ round: row.round }}
                className="text-accent hover:underline"
              >
                Match {row.match}, round {number(row.round)}, seat {row.seat.toUpperCase()}
              </Link>
            </Th>
            <Td>
              <LabelChip label={row.reading ?? "N"} />
            </Td>
            <Td>
              <LabelChip label={row.label} />
            </Td>
            <Td className="whitespace-nowrap">{words(row.error)} move</Td>
            <Td className="whitespace-nowrap text-muted">{row.rule}</Td>
          </>
        )}
      </PagedTable>
    </Card>
  );
}
