import { Link } from "@tanstack/react-router";
import { Acting, ReadOnly } from "@/components/ui/acting";
import { Card } from "@/components/ui/card";
import { DropZone } from "@/components/ui/drop-zone";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { Loading } from "@/components/ui/states";
import { TextBlock } from "@/components/ui/text-block";
import { SavedRun } from "./saved-run";
import { useChosenFile } from "./use-chosen-file";

export function VerifyPage() {
  const { chosen, choose, refusal, isLoading } = useChosenFile("verify", () => ({}));
  return (
    <>
      <PageHeader
        title="Verify a saved run"
        parent={
          <>
            <Link to="/experiments">Experiments</Link> / verify
          </>
        }
        description="Check that a run’s figures follow from its design and its raw replies. No model is called."
      />
      <Acting otherwise={<ReadOnly />}>
        {chosen ? (
          <SavedRun
            key={chosen.draft.key}
            file={chosen.file}
            fileKey={chosen.draft.key}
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
                <DropZone accept=".zip" onFiles={choose}>
                  Drop a saved run’s zip file here, or <span className="link">choose one</span>
                </DropZone>
              </div>
            </Card>
            <Card title="What is checked">
              <p className="text-muted">
                Every file is held to its hash, every prompt is rebuilt, every reply is read again, the
                policies and the noise are replayed from their seeds, and every figure is worked out anew.
              </p>
              <p className="text-muted">
                To get the zip file, open an experiment, press Export and choose Saved run.
              </p>
              <TextBlock file label="The same in a terminal" text="pd-arena verify experiment-1.zip" />
            </Card>
          </div>
        )}
      </Acting>
    </>
  );
}
