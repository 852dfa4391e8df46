import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api, type Schemas, unwrap } from "./client";
import { isActive } from "./status";

export type Experiment = Schemas["ExperimentPublic"];
export type Results = Schemas["Results"];
export type Stat = Schemas["Stat"];

export const experimentPath = (id: number) => ({ params: { path: { id } } });

export const experimentQuery = (id: number) =>
  queryOptions({
    queryKey: ["experiment", id],
    queryFn: () => unwrap(api.GET("/api/v1/experiments/{id}", experimentPath(id))),
  });

/**
 * Options for anything worked out from an experiment's matches. It is fetched again every `everyMs` while
 * they are played, and once more, under a new key, when they stop.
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
