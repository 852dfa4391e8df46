import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, byId, unwrap } from "@/api/client";
import { Button, buttonStyle } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Notice } from "@/components/ui/notice";
import { download } from "@/lib/download";

const TABLES = [
  { table: "summary", title: "Summary", about: "Each metric’s mean and interval, by pairing." },
  { table: "standings", title: "Standings", about: "Each agent’s rank and scores." },
  { table: "rounds", title: "Rounds", about: "A row for each round. It can be imported again." },
  { table: "matches", title: "Matches", about: "A row for each match, with its metrics." },
  { table: "calls", title: "Calls", about: "Every prompt and raw reply, with tokens and cost." },
] as const;
const FORMATS = [
  { format: "csv", label: "CSV" },
  { format: "jsonl", label: "JSON Lines" },
  { format: "parquet", label: "Parquet" },
] as const;

type Query = { table: (typeof TABLES)[number]["table"]; format: (typeof FORMATS)[number]["format"] };

/** The browser streams the file to disk, but would hide a refusal. So ask first, and hang up on a yes. */
async function saveTable(id: number, query: Query) {
  const body = await unwrap(
    api.GET("/api/v1/experiments/{id}/export", { params: { path: { id }, query }, parseAs: "stream" }),
  );
  await body?.cancel();
  const link = document.createElement("a");
  link.href = `/api/v1/experiments/${id}/export?${new URLSearchParams(query)}`;
  link.download = `experiment-${id}-${query.table}.${query.format}`;
  link.click();
}

async function saveRun(id: number) {
  const zip = await unwrap(api.GET("/api/v1/experiments/{id}/saved-run", { ...byId(id), parseAs: "blob" }));
  download(`experiment-${id}.zip`, zip);
}

export function ExportButton({ id, playing }: { id: number; playing: boolean }) {
  const [open, setOpen] = useState(false);
  const save = useMutation({ mutationFn: (query: Query) => saveTable(id, query), meta: { inline: true } });
  const saveWhole = useMutation({ mutationFn: () => saveRun(id), meta: { inline: true } });
  return (
    <>
      <Button icon={Download} onClick={() => setOpen(true)}>
        Export
      </Button>
      {open && (
        <Dialog
          title="Export"
          description="Each chart also has its own SVG, PNG and CSV."
          onClose={() => setOpen(false)}
        >
          <ul className="divide-y border-t">
            <Row title="Report" about="One page that opens offline: figures, tables, design, prompts.">
              <a
                href={`/api/v1/experiments/${id}/report`}
                download={`experiment-${id}-report.html`}
                aria-label="Report as HTML"
                className={buttonStyle("primary", "sm")}
              >
                HTML
              </a>
            </Row>
            <Row
              title="Saved run"
              about={
                playing ? (
                  "Pause the experiment or let it finish, so that its files agree."
                ) : (
                  <>
                    Everything, for a colleague to import or a referee to{" "}
                    <Link to="/verify" className="link">
                      verify
                    </Link>
                    .
                  </>
                )
              }
            >
              <Button
                size="sm"
                aria-label="Saved run as ZIP"
                disabled={playing}
                busy={saveWhole.isPending}
                onClick={() => saveWhole.mutate()}
              >
                ZIP
              </Button>
            </Row>
            {TABLES.map(({ table, title, about }) => (
              <Row key={table} title={title} about={about}>
                {FORMATS.map(({ format, label }) => (
                  <Button
                    key={format}
                    size="sm"
                    aria-label={`${title} as ${label}`}
                    onClick={() => save.mutate({ table, format })}
                  >
                    {label}
                  </Button>
                ))}
              </Row>
            ))}
          </ul>
          {saveWhole.error && <Notice tone="danger">{saveWhole.error.message}</Notice>}
          {save.error && <Notice tone="danger">{save.error.message}</Notice>}
        </Dialog>
      )}
    </>
  );
}

function Row({ title, about, children }: { title: string; about: ReactNode; children: ReactNode }) {
  return (
    <li className="flex flex-wrap items-center justify-between gap-2 py-3 last:pb-0">
      <div>
        <p className="font-medium">{title}</p>
        <p className="text-muted text-xs">{about}</p>
      </div>
      <div className="flex gap-1.5">{children}</div>
    </li>
  );
}
