import { useQuery, useQueryClient } from "@tanstack/react-query";
import { type Experiment, experimentQuery } from "@/api/experiments";
import { isEnded } from "@/api/status";
import { useSocket } from "@/hooks/use-socket";

type Message = ({ type: "progress" } & Pick<Experiment, "progress" | "usage">) | { type: "status" | "end" };

/** An experiment, kept up to date by its stream. */
export function useExperiment(id: number) {
  const queryClient = useQueryClient();
  const options = experimentQuery(id);
  const experiment = useQuery(options);
  const { lost } = useSocket<Message>({
    key: experiment.data && !isEnded(experiment.data.status) ? String(id) : null,
    path: () => `/api/v1/experiments/${id}/stream`,
    onMessage(message) {
      if (message.type === "progress") {
        const { progress, usage } = message;
        queryClient.setQueryData(options.queryKey, (old) => old && { ...old, progress, usage });
      } else if (message.type === "status" || message.type === "end") {
        queryClient.invalidateQueries(options);
      }
    },
  });
  return { experiment, lost };
}
