import { useMutation } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import type { Design } from "@/api/types";
import { useOpenExperiment } from "@/hooks/use-open-experiment";

/** Starts an experiment and goes to its page. The caller shows the error. */
export function useRun(onStarted?: () => void) {
  const open = useOpenExperiment();
  return useMutation({
    mutationFn: (body: Design) => unwrap(api.POST("/api/v1/experiments", { body })),
    onSuccess(experiment) {
      onStarted?.();
      return open(experiment);
    },
    meta: { inline: true },
  });
}
