import { queryOptions, useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";

export const sessionQuery = queryOptions({
  queryKey: ["session"],
  queryFn: () => unwrap(api.GET("/api/v1/session")),
  staleTime: 60_000,
});

/** False for a spectator. The server has the last word, so a doubt counts as yes. */
export function useCanAct(): boolean {
  return useQuery({ ...sessionQuery, retryOnMount: false }).data?.signed_in ?? true;
}
