import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "./client";

export const metricsQuery = queryOptions({
  queryKey: ["metrics-catalogue"],
  queryFn: async () => (await unwrap(api.GET("/api/v1/metrics-catalogue"))).items,
  staleTime: Number.POSITIVE_INFINITY,
});
