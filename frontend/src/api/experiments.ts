import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { plural } from "@/lib/format";
import { api, byId, type Schemas, unwrap } from "./client";
import { isActive, isResumable } from "./status";

export type Experiment = Schemas["ExperimentPublic"];
export type Outline = Schemas["Outline"];
export type Results = Schemas["Results"];
export type Stat = Schemas["Stat"];

/** What of a finished experiment can be tried again, such as "2 matches and 5 questions". Empty if nothing. */
export function leftOver({ status, imported, progress, questions_left }: Experiment) {
  if (status !== "completed" || imported) return "";
  const matches = progress.failed + progress.cancelled;
  return [
    matches && plural(matches, "match", "matches"),
    questions_left && plural(questions_left, "question"),
  ]
    .filter(Boolean)
    .join(" and ");
}

export const canResume = (experiment: Experiment) =>
  !experiment.room &&
  ((isResumable(experiment.status) && !experiment.imported) || leftOver(experiment) !== "");

export const experimentQuery = (id: number) =>
  queryOptions({
    queryKey: ["experiment", id],
    queryFn: () => unwrap(api.GET("/api/v1/experiments/{id}", byId(id))),
  });

/**
 * Options for anything worked out from an experiment's matches. It is fetched again every `everyMs` while
 * they are played, and once more, under a new key, when they stop. Give the request the query's `signal`:
 * a browser queues requests for one address, so those that nobody waits for would delay the next.
 */
export function analysisOf(
  { id, status, progress }: Experiment,
  name: string,
  question: unknown,
  everyMs: number,
) {
  const live = isActive(status);
  return {
    queryKey: ["analysis", id, name, question, live ? "live" : progress],
    refetchInterval: live && everyMs,
    staleTime: live ? 0 : 60_000,
    placeholderData: keepPreviousData,
  };
}
