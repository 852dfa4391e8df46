import { useQuery } from "@tanstack/react-query";
import { originOf } from "@/api/agents";
import { api, unwrap } from "@/api/client";
import type { Agent } from "@/api/types";

/** The probe that a policy was distilled from. It may have been deleted, or have run on another server. */
export function useOriginProbe(agent: Agent) {
  const origin = originOf(agent);
  const query = { agent: origin?.agent, limit: 1000 };
  const { data, isLoading } = useQuery({
    queryKey: ["probes", "list", query],
    queryFn: () => unwrap(api.GET("/api/v1/probes", { params: { query } })),
    enabled: origin !== null,
  });
  return { probe: data?.items.find(({ policy }) => policy === agent.slug), isLoading };
}
