import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Fragment, useEffect, useRef, useState } from "react";
import { agentsQuery } from "@/api/agents";
import { api, fileBody, unwrap } from "@/api/client";
import type { Agent } from "@/api/types";
import { DraftNotice } from "@/components/design/draft-notice";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { DropZone } from "@/components/ui/drop-zone";
import { Field, Textarea } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { useDraft } from "@/hooks/use-draft";

const EXAMPLE = `role: "Cautious trader"
goal: Earn the most points over the whole match
backstory: You trust slowly and remember every betrayal.`;

type Outcome = { position: number; source: string } & (
  | { items: Agent[]; warnings: string[] }
  | { error: string }
);

/** Each file stands or falls alone. */
async function importOne(file: Blob, position: number): Promise<Outcome> {
  const filename = file instanceof File ? file.name : undefined;
  const about = { position, source: filename ?? "The pasted text" };
  try {
    const request = { params: { query: { filename } }, ...fileBody(file, "application/yaml") };
    return { ...about, ...(await unwrap(api.POST("/api/v1/agents/import", request))) };
  } catch (error) {
    return { ...about, error: (error as Error).message };
  }
}

export function ImportDialog({ dropped, onClose }: { dropped: File[]; onClose: () => void }) {
  const queryClient = useQueryClient();
  const { draft: text, setDraft: setText, ...drafting } = useDraft("pasted-agent", "");
  const [outcomes, setOutcomes] = useState<Outcome[]>([]);
  const { mutate: send, isPending } = useMutation({
    async mutationFn(files: Blob[]) {
      const results: Outcome[] = [];
      for (const [position, file] of files.entries()) {
        const outcome = await importOne(file, position);
        if ("items" in outcome && !(file instanceof File)) setText("");
        results.push(outcome);
        setOutcomes([...results]);
      }
      await queryClient.invalidateQueries(agentsQuery);
    },
  });

  const sent = useRef<File[]>(undefined);
  useEffect(() => {
    if (dropped.length > 0 && sent.current !== dropped) send(dropped);
    sent.current = dropped;
  }, [dropped, send]);

  return (
    <Dialog
      title="Import agents"
      description="One agent to a file, or a CrewAI agents.yaml with many. Nothing is overwritten."
      onClose={onClose}
    >
      <DropZone accept=".yaml,.yml,.txt" multiple onFiles={send}>
        Drop YAML files here, or <span className="link">choose them</span>
      </DropZone>
      <div aria-live="polite" className="flex flex-col gap-2 empty:hidden">
        {outcomes.map((outcome) => (
          <Result key={outcome.position} outcome={outcome} />
        ))}
      </div>
      <DraftNotice {...drafting} />
      <Field label="Or paste YAML">
        <Textarea
          rows={7}
          spellCheck={false}
          className="font-mono sm:text-xs"
          placeholder={EXAMPLE}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
      </Field>
      <div className="flex justify-end gap-2">
        <Button onClick={onClose}>Done</Button>
        <Button
          variant="primary"
          disabled={!text.trim()}
          busy={isPending}
          onClick={() => send([new Blob([text])])}
        >
          Import the text
        </Button>
      </div>
    </Dialog>
  );
}

function Result({ outcome }: { outcome: Outcome }) {
  if ("error" in outcome) {
    return (
      <Notice tone="danger">
        {outcome.source} was not imported. {outcome.error}
      </Notice>
    );
  }
  return (
    <>
      <Notice tone="accent">
        {outcome.source} added{" "}
        {outcome.items.map(({ slug, name }, index) => (
          <Fragment key={slug}>
            {index > 0 && ", "}
            <Link to="/agents/$slug" params={{ slug }} className="link font-medium">
              {name}
            </Link>
          </Fragment>
        ))}
        .
      </Notice>
      {outcome.warnings.length > 0 && (
        <Notice tone="caution">
          <ul className="flex flex-col gap-1.5 text-[0.8125rem]">
            {[...new Set(outcome.warnings)].map((warning) => (
              <li key={warning}>{warning}</li>
            ))}
          </ul>
        </Notice>
      )}
    </>
  );
}
