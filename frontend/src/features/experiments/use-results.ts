import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import { api, byId, unwrap } from "@/api/client";
import { analysisOf, type Experiment } from "@/api/experiments";
import { narrowingOf } from "./slice";
import { useChoices } from "./use-choices";

export type Found = NonNullable<ReturnType<typeof useResults>["data"]>;

/** The results that the reader's choices show. They are `stale` while those of other choices stand in for them. */
export function useResults(experiment: Experiment) {
  const { id, progress } = experiment;
  const [choices] = useChoices();
  const outline = useQuery({
    queryKey: ["analysis", id, "outline", progress.total],
    placeholderData: keepPreviousData,
    queryFn: ({ signal }) => unwrap(api.GET("/api/v1/experiments/{id}/outline", { ...byId(id), signal })),
  });
  const query = outline.data && narrowingOf(outline.data, choices);
  const found = useQuery({
    ...analysisOf(experiment, "results", query, 1500),
    queryFn: query
      ? async ({ signal }) => ({
          results: await unwrap(
            api.GET("/api/v1/experiments/{id}/results", { params: { path: { id }, query }, signal }),
          ),
          query,
          choices,
        })
      : skipToken,
  });
  const data = found.data && {
    ...found.data,
    // Results that are whole are their own outline, and the newer one.
    outline: found.data.query.level && outline.data,
    stale: JSON.stringify(found.data.query) !== JSON.stringify(query),
  };
  return { data, error: outline.error ?? found.error, refetch: (outline.error ? outline : found).refetch };
}
