import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api, byId, unwrap } from "./client";
import type { paths } from "./schema.gen";
import { isActive } from "./status";

export type MatchFilter = NonNullable<paths["/api/v1/matches"]["get"]["parameters"]["query"]>;

export const matchesQuery = (query: MatchFilter) =>
  queryOptions({
    queryKey: ["matches", query],
    queryFn: () => unwrap(api.GET("/api/v1/matches", { params: { query } })),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) =>
      state.data?.items.some((match) => isActive(match.status)) ? 1500 : 10_000,
  });

export const matchQuery = (id: number) =>
  queryOptions({
    queryKey: ["match", id],
    queryFn: () => unwrap(api.GET("/api/v1/matches/{id}", byId(id))),
  });

/** Whether each seat's agent is in the roster as it played, has been edited since, or is gone. */
export const versionsQuery = (id: number) =>
  queryOptions({
    queryKey: ["match-versions", id],
    queryFn: () => unwrap(api.GET("/api/v1/matches/{id}/versions", byId(id))),
    gcTime: 0,
  });
