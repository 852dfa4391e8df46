import { useQuery, useQueryClient } from "@tanstack/react-query";
import { type Experiment, experimentQuery } from "@/api/experiments";
import { isActive } from "@/api/status";
import { useSocket } from "@/hooks/use-socket";

type Message =
  ({ type: "progress" } & Pick<Experiment, "status" | "progress" | "usage">) | { type: "status" | "end" };

/** An experiment, kept up to date by its stream. That stays open, for late replies and for other windows' changes. */
export function useExperiment(id: number) {
  const queryClient = useQueryClient();
  const options = experimentQuery(id);
  const experiment = useQuery(options);
  const { lost } = useSocket<Message>({
    key: experiment.data ? String(id) : null,
    path: () => `/api/v1/experiments/${id}/stream`,
    stay: true,
    onMessage(message) {
      if (message.type === "progress") {
        const { status, progress, usage } = message;
        const extended = progress.total !== experiment.data?.progress.total;
        queryClient.setQueryData(options.queryKey, (old) => old && { ...old, progress, usage });
        // No later message would correct a stopped run's figures if an older answer overwrote these.
        if (extended || (!isActive(status) && experiment.isFetching)) queryClient.invalidateQueries(options);
      } else if (message.type === "status" || (message.type === "end" && !queryClient.isMutating())) {
        // The end is a deletion. If it is this page's own, the page is about to be left.
        queryClient.invalidateQueries(options);
      }
    },
  });
  return { experiment, lost };
}
