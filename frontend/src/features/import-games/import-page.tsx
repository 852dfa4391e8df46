import { Link } from "@tanstack/react-router";
import { Acting, ReadOnly } from "@/components/ui/acting";
import { Card } from "@/components/ui/card";
import { DropZone } from "@/components/ui/drop-zone";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { Loading } from "@/components/ui/states";
import { TextBlock } from "@/components/ui/text-block";
import { type Choices, ImportForm } from "./import-form";
import { EXAMPLE } from "./mapping";
import { SavedRun } from "./saved-run";
import { isZip, useChosenFile } from "./use-chosen-file";

export function ImportPage() {
  const { chosen, choose, refusal, isLoading } = useChosenFile<Choices>("import", (file) => ({
    name: file.name.replace(/\.\w+$/, ""),
    given: {},
  }));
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
        {chosen && isZip(chosen.file) ? (
          <SavedRun
            key={chosen.draft.key}
            file={chosen.file}
            fileKey={chosen.draft.key}
            onDiscard={chosen.discard}
            onImported={chosen.finish}
          />
        ) : chosen ? (
          <ImportForm
            key={chosen.draft.key}
            file={chosen.file}
            choices={chosen.draft}
            onChange={chosen.change}
            onDiscard={chosen.discard}
            onImported={chosen.finish}
          />
        ) : isLoading ? (
          <Loading>Reading the file…</Loading>
        ) : (
          <div className="grid grid-cols-1 gap-4 lg:grid-cols-[minmax(0,1fr)_24rem]">
            <Card>
              {refusal && <Notice tone="danger">{refusal}</Notice>}
              <div className="grid flex-1 *:justify-center">
                <DropZone accept=".csv,.tsv,.txt,.jsonl,.ndjson,.parquet,.xlsx,.zip" onFiles={choose}>
                  Drop a CSV, JSON Lines, Parquet, .xlsx or saved run’s .zip file here, or{" "}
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
              <p className="text-muted">
                A run that PD Arena saved comes in whole, with its prompts and replies, once it is{" "}
                <Link to="/verify" className="link">
                  verified
                </Link>
                .
              </p>
            </Card>
          </div>
        )}
      </Acting>
    </>
  );
}
