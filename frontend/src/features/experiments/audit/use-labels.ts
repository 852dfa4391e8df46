import { useMutation, useMutationState, useQuery, useQueryClient } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { forgetFigures, type Label, type Sample, sampleQuery } from "./sample";

type Given = { code: string; label: Label };

const OTHER_WINDOWS_MS = 5000;

const withLabels = (sample: Sample, given: Given[]): Sample => ({
  ...sample,
  items: sample.items.map((item) => given.findLast(({ code }) => code === item.code) ?? item),
});

/** The sample, and a way to label it. A label shows at once, and goes again if the server does not take it. */
export function useLabels(id: number) {
  const queryClient = useQueryClient();
  const mutationKey = ["label", id];
  const pending = useMutationState({
    filters: { mutationKey, status: "pending" },
    select: ({ state }) => state.variables as Given,
  });
  const sample = useQuery({
    ...sampleQuery(id),
    refetchInterval: OTHER_WINDOWS_MS,
    select: (stored) => withLabels(stored, pending),
  });
  const send = useMutation({
    mutationKey,
    scope: { id: `audit-${id}` }, // in order, so that a correction is never overtaken
    mutationFn: ({ code, label }: Given) =>
      unwrap(
        api.PUT("/api/v1/experiments/{id}/audit/items/{code}", {
          params: { path: { id, code } },
          body: { label },
          keepalive: true,
        }),
      ),
    async onSuccess(_, given) {
      forgetFigures(queryClient, id);
      await queryClient.cancelQueries(sampleQuery(id)); // an answer on its way may lack this label
      queryClient.setQueryData(sampleQuery(id).queryKey, (old) => old && withLabels(old, [given]));
    },
  });
  return { sample, saving: pending.length > 0, give: send.mutate };
}
