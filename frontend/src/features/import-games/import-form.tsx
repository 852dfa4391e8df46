import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { api, fileBody, unwrap } from "@/api/client";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Fact, Facts } from "@/components/ui/facts";
import { Field, Input } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Loading } from "@/components/ui/states";
import { Warnings } from "@/components/ui/warnings";
import { useDebounced } from "@/hooks/use-debounced";
import { useOpenExperiment } from "@/hooks/use-open-experiment";
import { number } from "@/lib/format";
import { ColumnFields } from "./column-fields";
import { FirstRows } from "./first-rows";
import type { Mapping, Preview } from "./mapping";
import { MoveFields } from "./move-fields";
import { Problem } from "./problem";

const filled = (mapping: Mapping = {}): Mapping =>
  Object.fromEntries(Object.entries(mapping).filter(([, value]) => value));

export type Choices = { name: string; given: Mapping };
type Props = {
  file: File;
  choices: Choices;
  onChange: (choices: Choices) => void;
  onDiscard: () => void;
  onImported: () => void;
};

export function ImportForm({ file, choices: { name, given }, onChange, onDiscard, onImported }: Props) {
  const openExperiment = useOpenExperiment();
  const settled = useDebounced(given);
  const body = fileBody(file, "text/csv");
  const reading = useQuery({
    queryKey: ["import-preview", useId(), settled],
    queryFn: ({ signal }) =>
      unwrap(
        api.POST("/api/v1/experiments/import/preview", {
          params: { query: filled(settled) },
          signal,
          ...body,
        }),
      ),
    placeholderData: keepPreviousData,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
  // The fields stay while a mapping is refused, so that it can be fixed.
  const [preview, setPreview] = useState<Preview>();
  if (reading.data && reading.data !== preview) setPreview(reading.data);
  const current = given === settled && !reading.isFetching;

  const mapping = { ...filled(preview?.mapping), ...given };
  const payoffs = { payoffs: given.payoffs, payoffs_b: given.payoffs_b };
  const send = useMutation({
    mutationFn() {
      const query = { ...filled({ ...preview?.mapping, ...payoffs }), name };
      return unwrap(api.POST("/api/v1/experiments/import", { params: { query }, ...body }));
    },
    onSuccess(experiment) {
      onImported();
      return openExperiment(experiment);
    },
    meta: { inline: true },
  });
  function give(given: Mapping) {
    send.reset();
    onChange({ name, given });
  }
  // The guessed columns stand once one is changed. Guessed payoffs do not: they follow from the symbols.
  const change = (changes: Mapping) => give({ ...mapping, ...payoffs, ...changes });

  const another = (
    <Button size="sm" onClick={onDiscard}>
      Change file
    </Button>
  );
  const problem = reading.error?.message ?? preview?.problem;
  if (!preview || preview.columns.length === 0) {
    return (
      <Card title={file.name} actions={another}>
        {problem ? <Notice tone="danger">{problem}</Notice> : <Loading>Reading the file…</Loading>}
      </Card>
    );
  }

  return (
    <form
      aria-label="Import"
      className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(0,1fr)_22.5rem]"
      onSubmit={(event) => {
        event.preventDefault();
        send.mutate();
      }}
    >
      <div className="flex flex-col gap-4">
        <Card flush title={file.name} actions={another}>
          <FirstRows preview={preview} />
        </Card>
        <ColumnFields mapping={mapping} preview={preview} change={change} reshape={give} />
      </div>
      <div className="flex flex-col gap-4 lg:sticky lg:top-4">
        <MoveFields mapping={given} preview={preview} change={change} />
        <Card title="What will be imported">
          <div aria-live="polite" aria-busy={!current} className="flex flex-col gap-3 aria-busy:grayscale">
            {reading.error ? (
              <Notice tone="danger">{problem}</Notice>
            ) : problem ? (
              <Problem preview={preview} />
            ) : (
              <>
                <Facts>
                  <Fact label="Matches">{number(preview.matches)}</Fact>
                  <Fact label="Rounds">{number(preview.rounds)}</Fact>
                </Facts>
                <p className="wrap-anywhere line-clamp-3 text-muted">Players: {preview.agents.join(", ")}</p>
                <Warnings of={preview.warnings} />
              </>
            )}
          </div>
          <Field label="Name">
            <Input value={name} onChange={({ target }) => onChange({ name: target.value, given })} />
          </Field>
          {send.error && <Notice tone="danger">{send.error.message}</Notice>}
          <Button
            type="submit"
            variant="primary"
            size="lg"
            disabled={Boolean(problem)}
            busy={!current || send.isPending}
          >
            Import
          </Button>
        </Card>
      </div>
    </form>
  );
}
