import { useMutation, useQueryClient } from "@tanstack/react-query";
import { type Experiment, experimentQuery } from "@/api/experiments";

/** A request that changes an experiment. Whatever comes of it, the page then shows how things stand. */
export function useChange<Input = void>(
  id: number,
  request: (input: Input) => Promise<Experiment>,
  inline = false,
) {
  const queryClient = useQueryClient();
  return useMutation({
    mutationFn: request,
    onSettled: () => queryClient.invalidateQueries(experimentQuery(id)),
    meta: { inline },
  });
}
