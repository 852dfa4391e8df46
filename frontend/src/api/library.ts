import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "./client";

export const libraryQuery = queryOptions({
  queryKey: ["library"],
  queryFn: async () => (await unwrap(api.GET("/api/v1/library"))).items,
});
