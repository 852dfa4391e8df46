import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "./client";

export const policiesQuery = queryOptions({
  queryKey: ["policies"],
  queryFn: async () => (await unwrap(api.GET("/api/v1/policies"))).items,
  staleTime: Number.POSITIVE_INFINITY,
});
