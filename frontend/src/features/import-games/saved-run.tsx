import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { BadgeCheck } from "lucide-react";
import { api, fileBody, isPassing, unwrap } from "@/api/client";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Fact, Facts } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { Loading } from "@/components/ui/states";
import { useOpenExperiment } from "@/hooks/use-open-experiment";
import { number } from "@/lib/format";
import { Differences } from "./differences";

const COUNTS = {
  files: "Files hashed",
  matches: "Matches",
  rounds: "Rounds",
  prompts: "Prompts rebuilt",
  replies: "Replies read again",
} as const;

type Props = { file: File; fileKey: number; onDiscard: () => void; onImported: () => void };

/** Verifies a saved run's zip file, and offers to import it. */
export function SavedRun({ file, fileKey, onDiscard, onImported }: Props) {
  const openExperiment = useOpenExperiment();
  const body = fileBody(file, "application/zip");
  const verifying = useQuery({
    queryKey: ["verification", fileKey],
    queryFn: ({ signal }) => unwrap(api.POST("/api/v1/saved-runs/verify", { signal, ...body })),
    staleTime: Number.POSITIVE_INFINITY,
    retry: false,
  });
  const send = useMutation({
    mutationFn: () => unwrap(api.POST("/api/v1/saved-runs/import", body)),
    onSuccess(imported) {
      if (!imported.new) return;
      onImported();
      return openExperiment(imported.experiment);
    },
    meta: { inline: true },
  });
  const another = (
    <Button size="sm" onClick={onDiscard}>
      Change file
    </Button>
  );
  const { data: found, error } = verifying;
  if (!found) {
    const again = isPassing(error) && (
      <Button size="sm" onClick={() => verifying.refetch()}>
        Try again
      </Button>
    );
    return (
      <Card title={file.name} actions={another}>
        {error ? (
          <Notice tone="danger" action={again}>
            {error.message}
          </Notice>
        ) : (
          <Loading>Playing the run again from its seeds and replies…</Loading>
        )}
      </Card>
    );
  }
  const earlier = send.data && !send.data.new && send.data.experiment;
  return (
    <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(0,1fr)_24rem]">
      <div className="flex flex-col gap-4">
        <Card
          title={found.name ?? file.name}
          description={`${file.name}, saved by PD Arena ${found.version}`}
          actions={another}
        >
          {found.ok ? (
            <p
              role="status"
              className="flex gap-2.5 rounded-lg bg-accent-soft px-3 py-2.5 font-medium text-accent"
            >
              <BadgeCheck className="mt-0.5 size-4 shrink-0" />
              {found.summary}
            </p>
          ) : (
            <Notice tone={found.intact ? "caution" : "danger"}>{found.summary}</Notice>
          )}
          <Facts>
            {Object.entries(COUNTS).map(([name, label]) => (
              <Fact key={name} label={label}>
                {number(found.checked[name as keyof typeof COUNTS])}
              </Fact>
            ))}
          </Facts>
        </Card>
        {found.total > 0 && <Differences found={found} />}
      </div>
      <div className="flex flex-col gap-4">
        <Card title="Import this run">
          <p className="text-muted">
            {found.intact
              ? "It is stored with its design, matches, prompts and replies, and marked as imported. You can analyse it and fork its matches, but not play it on."
              : "A run that was changed after it was saved cannot be imported whole. Ask for it again, or import its rounds.csv for the moves alone."}
          </p>
          <Button
            variant="primary"
            size="lg"
            disabled={!found.intact}
            busy={send.isPending}
            onClick={() => send.mutate()}
          >
            Import
          </Button>
          {send.error && <Notice tone="danger">{send.error.message}</Notice>}
          {earlier && (
            <Notice>
              This run is already here, as{" "}
              <Link to="/experiments/$id" params={{ id: String(earlier.id) }} className="link">
                experiment {earlier.id}
              </Link>
              , so nothing was added.
            </Notice>
          )}
        </Card>
        <Card title="Not checked">
          <ul className="wrap-anywhere flex list-disc flex-col gap-1.5 pl-4 text-muted">
            {found.unchecked.map((sentence) => (
              <li key={sentence}>{sentence}</li>
            ))}
          </ul>
        </Card>
      </div>{" "}
    </div>
  );
}
