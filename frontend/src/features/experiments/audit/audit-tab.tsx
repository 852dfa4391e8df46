import { useQuery, useQueryClient } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { EyeOff, ScanText } from "lucide-react";
import { useEffect, useState } from "react";
import type { Results } from "@/api/experiments";
import { Button, buttonStyle } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Empty, Loaded } from "@/components/ui/states";
import { number } from "@/lib/format";
import { AuditFigures } from "./audit-figures";
import { labelledIn, sampleQuery } from "./sample";

/** Until every reply has a label, the figures are shown only when asked for, since they tell how replies were read. */
export function AuditTab({ id, audit }: { id: number; audit: Results["audit"] }) {
  const queryClient = useQueryClient();
  const query = useQuery(sampleQuery(id));
  const [revealed, setRevealed] = useState(false);

  // Labels may have come from another window or from the command line.
  const labels = query.data?.items.map(({ label }) => label).join();
  useEffect(() => {
    if (labels !== undefined) void queryClient.invalidateQueries({ queryKey: ["analysis", id, "results"] });
  }, [queryClient, id, labels]);

  const open = (text: string, style: string) => (
    <Link to="/experiments/$id/audit" params={{ id: String(id) }} className={style}>
      {text}
    </Link>
  );
  return (
    <Loaded query={query}>
      {(sample) => {
        const [labelled, drawn] = [labelledIn(sample), sample.items.length];
        if (audit && labelled > 0 && (revealed || labelled === drawn)) {
          return (
            <AuditFigures audit={audit} action={open("Open the sample", buttonStyle("secondary", "sm"))} />
          );
        }
        return (
          <Card>
            {drawn === 0 ? (
              <Empty
                title="How often was a reply misread?"
                icon={ScanText}
                action={open("Start an audit", buttonStyle("primary"))}
              >
                A program, the reader, found the move in each reply. Label a blind sample of the replies to
                measure its error rate for this experiment.
              </Empty>
            ) : (
              <Empty
                title={`${number(labelled)} of ${number(drawn)} labelled`}
                icon={EyeOff}
                action={
                  <>
                    {open("Go on labelling", buttonStyle("primary"))}
                    {audit && <Button onClick={() => setRevealed(true)}>Show the figures so far</Button>}
                  </>
                }
              >
                The figures are hidden until the sample is labelled, because they show how the reader read it.
              </Empty>
            )}
          </Card>
        );
      }}
    </Loaded>
  );
}
