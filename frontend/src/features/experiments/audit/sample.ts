import { type QueryClient, queryOptions } from "@tanstack/react-query";
import { api, byId, type Schemas, unwrap } from "@/api/client";

export type Sample = Schemas["AuditSample"];
export type Label = NonNullable<Schemas["SampledItem"]["label"]>;

export const sampleQuery = (id: number) =>
  queryOptions({
    queryKey: ["audit", id],
    queryFn: ({ signal }) => unwrap(api.GET("/api/v1/experiments/{id}/audit", { ...byId(id), signal })),
  });

export const replyQuery = (id: number, code: string) =>
  queryOptions({
    queryKey: ["audit-reply", id, code],
    queryFn: () =>
      unwrap(api.GET("/api/v1/experiments/{id}/audit/items/{code}", { params: { path: { id, code } } })),
    staleTime: Number.POSITIVE_INFINITY,
  });

export const labelledIn = (sample: Sample) => sample.items.filter(({ label }) => label).length;

/** The number of the first reply without a label, or one past the last. */
export const firstOpen = ({ items }: Sample) =>
  items.findIndex(({ label }) => !label) + 1 || items.length + 1;

/** The results and the methods paragraph hold the audit's figures. */
export const forgetFigures = (queryClient: QueryClient, id: number) =>
  queryClient.removeQueries({ queryKey: ["analysis", id], type: "inactive" });

export function refreshAudit(queryClient: QueryClient, id: number) {
  forgetFigures(queryClient, id);
  return queryClient.invalidateQueries(sampleQuery(id));
}
