import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "./client";

export const treatmentsQuery = queryOptions({
  queryKey: ["treatments"],
  queryFn: () => unwrap(api.GET("/api/v1/treatments")),
  staleTime: Number.POSITIVE_INFINITY,
});
