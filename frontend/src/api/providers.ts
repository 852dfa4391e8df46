import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "./client";

export const providersQuery = queryOptions({
  queryKey: ["providers"],
  queryFn: () => unwrap(api.GET("/api/v1/providers")),
});
