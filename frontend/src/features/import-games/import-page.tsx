import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { Acting, ReadOnly } from "@/components/ui/acting";
import { Card } from "@/components/ui/card";
import { DropZone } from "@/components/ui/drop-zone";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { TextBlock } from "@/components/ui/text-block";
import { ImportForm } from "./import-form";

const MAX_BYTES = 100 * 2 ** 20;
const EXAMPLE = `match,round,agent_a,agent_b,move_a,move_b
1,1,dove,hawk,C,D
1,2,dove,hawk,D,D`;

export function ImportPage() {
  const [chosen, setChosen] = useState<{ file: File; at: number }>();
  const choose = ([file]: File[]) => file && setChosen({ file, at: Date.now() });
  const tooLarge = chosen && chosen.file.size > MAX_BYTES;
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
        {chosen && !tooLarge ? (
          <ImportForm key={chosen.at} file={chosen.file} onDiscard={() => setChosen(undefined)} />
        ) : (
          <div className="grid grid-cols-1 gap-4 lg:grid-cols-[minmax(0,1fr)_24rem]">
            <Card>
              {tooLarge && (
                <Notice tone="danger">
                  {chosen.file.name} is over the limit of 100 MB. Split it by match.
                </Notice>
              )}
              <div className="grid flex-1 *:justify-center">
                <DropZone accept=".csv,.tsv,.txt" onFiles={choose}>
                  Drop a CSV file here, or <span className="link">choose one</span>
                </DropZone>
              </div>
            </Card>
            <Card title="What the file needs">
              <p className="text-muted">
                One row for each round, with its match, its number and both moves. Columns and moves may have
                any names: you say what they mean next, before anything is stored.
              </p>
              <TextBlock file label="For example" text={EXAMPLE} />
            </Card>
          </div>
        )}
      </Acting>
    </>
  );
}
