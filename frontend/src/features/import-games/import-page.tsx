import { skipToken, useQuery, useQueryClient } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { Acting, ReadOnly } from "@/components/ui/acting";
import { Card } from "@/components/ui/card";
import { DropZone } from "@/components/ui/drop-zone";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { Loading } from "@/components/ui/states";
import { TextBlock } from "@/components/ui/text-block";
import { useKeptState } from "@/hooks/use-kept-state";
import { remember } from "@/lib/storage";
import { type Choices, ImportForm } from "./import-form";
import { forgetFile, keepFile, keptFile } from "./kept-file";
import { EXAMPLE } from "./mapping";

const MAX_BYTES = 100 * 2 ** 20;

export function ImportPage() {
  const [draft, setDraft, endDraft] = useKeptState<({ key: number } & Choices) | null>("import", null);
  const [tooLarge, setTooLarge] = useState<string>();
  const queryClient = useQueryClient();
  const { data: file, isLoading } = useQuery({
    queryKey: ["import-file", draft?.key],
    queryFn: draft ? async () => (await keptFile(draft.key)) ?? null : skipToken,
    staleTime: Number.POSITIVE_INFINITY,
  });
  function choose([file]: File[]) {
    if (!file) return;
    if (file.size > MAX_BYTES) return setTooLarge(file.name);
    const key = Date.now();
    keepFile(key, file);
    queryClient.setQueryData(["import-file", key], file);
    setTooLarge(undefined);
    setDraft({ key, name: file.name.replace(/\.\w+$/, ""), given: {} });
  }
  return (
    <>
      <PageHeader
        title="Import games"
        parent={
          <>
            <Link to="/experiments">Experiments</Link> / import
          </>
        }
        description="Games played elsewhere, by people or by models, get the same analysis as those played here."
      />
      <Acting otherwise={<ReadOnly />}>
        {draft && file ? (
          <ImportForm
            key={draft.key}
            file={file}
            choices={draft}
            onChange={(choices) => setDraft({ ...draft, ...choices })}
            onDiscard={() => {
              forgetFile(draft.key);
              endDraft();
            }}
            onImported={() => {
              forgetFile(draft.key);
              remember("sessionStorage", "import", null); // the form stays while the next page loads
            }}
          />
        ) : isLoading ? (
          <Loading>Reading the file…</Loading>
        ) : (
          <div className="grid grid-cols-1 gap-4 lg:grid-cols-[minmax(0,1fr)_24rem]">
            <Card>
              {tooLarge && (
                <Notice tone="danger">{tooLarge} is over the limit of 100 MB. Split it by match.</Notice>
              )}
              <div className="grid flex-1 *:justify-center">
                <DropZone accept=".csv,.tsv,.txt,.jsonl,.ndjson,.parquet,.xlsx" onFiles={choose}>
                  Drop a CSV, JSON Lines, Parquet or .xlsx file here, or{" "}
                  <span className="link">choose one</span>
                </DropZone>
              </div>
            </Card>
            <Card title="What the file needs">
              <p className="text-muted">
                A row may hold a round, one player’s side of a round, or a whole match with its moves as a
                string or a list. Files from oTree, Axelrod and FAIRGAME are recognised. In others, you say
                what the columns mean before anything is stored.
              </p>
              <TextBlock file label="For example" text={EXAMPLE} />
            </Card>
          </div>
        )}
      </Acting>
    </>
  );
}
