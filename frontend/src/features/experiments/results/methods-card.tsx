import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, byId, unwrap } from "@/api/client";
import { analysisOf, type Experiment } from "@/api/experiments";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import { TextBlock } from "@/components/ui/text-block";

export function MethodsCard({ experiment }: { experiment: Experiment }) {
  const [revealed, setRevealed] = useState(false);
  const methods = useQuery({
    ...analysisOf(experiment, "methods", null, 5000),
    staleTime: 0, // it also tells of the audit, whose labels change without any match changing
    queryFn: ({ signal }) =>
      unwrap(api.GET("/api/v1/experiments/{id}/methods", { ...byId(experiment.id), signal })),
  });
  return (
    <Card title="Methods" description="Written from the design and from what happened, to go into a paper.">
      <Loaded query={methods}>
        {({ text, audit_unfinished }) =>
          audit_unfinished && !revealed ? (
            <Notice
              action={
                <Button size="sm" onClick={() => setRevealed(true)}>
                  Show it
                </Button>
              }
            >
              The paragraph is hidden, because it gives the figures of an audit that is still being labelled.
            </Notice>
          ) : (
            <TextBlock label="Methods paragraph" text={text}>
              <span className="block max-w-4xl font-sans text-sm leading-relaxed">{text}</span>
            </TextBlock>
          )
        }
      </Loaded>
    </Card>
  );
}
