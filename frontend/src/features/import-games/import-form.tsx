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

const filled = (mapping: Mapping = {}): Mapping =>
  Object.fromEntries(Object.entries(mapping).filter(([, value]) => value));

export function ImportForm({ file, onDiscard }: { file: File; onDiscard: () => void }) {
  const [name, setName] = useState(file.name.replace(/\.\w+$/, ""));
  const [given, setGiven] = useState<Mapping>({});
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
  // The fields stay while a mapping is refused, so that it can be mended.
  const [preview, setPreview] = useState<Preview>();
  if (reading.data && reading.data !== preview) setPreview(reading.data);
  const current = given === settled && !reading.isFetching;

  const mapping = { ...filled(preview?.mapping), ...given };
  const send = useMutation({
    mutationFn() {
      const query = { ...filled(preview?.mapping), name };
      return unwrap(api.POST("/api/v1/experiments/import", { params: { query }, ...body }));
    },
    onSuccess: useOpenExperiment(),
    meta: { inline: true },
  });
  function change(changes: Mapping) {
    send.reset();
    // The guessed columns now stand. Guessed payoffs do not: they follow from what the symbols mean.
    setGiven({ ...mapping, payoffs: given.payoffs, ...changes });
  }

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

  const { symbols } = preview;
  const asking = symbols.length <= 2 && symbols.length > 0 && symbols.every(({ move }) => move === null);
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
        <ColumnFields mapping={mapping} preview={preview} change={change} />
      </div>
      <div className="flex flex-col gap-4 lg:sticky lg:top-4">
        <MoveFields mapping={given} preview={preview} change={change} />
        <Card title="What will be imported">
          <div aria-live="polite" aria-busy={!current} className="flex flex-col gap-3 aria-busy:grayscale">
            {asking ? (
              <Notice tone="caution">Say above which symbol is cooperation. It is never guessed.</Notice>
            ) : problem ? (
              <Notice tone="danger">{problem}</Notice>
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
            <Input value={name} onChange={({ target }) => setName(target.value)} />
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
