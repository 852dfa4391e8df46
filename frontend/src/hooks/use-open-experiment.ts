import { useQueryClient } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { agentsQuery } from "@/api/agents";
import type { Schemas } from "@/api/client";
import { experimentQuery } from "@/api/experiments";

/** Goes to an experiment that has just been made. */
export function useOpenExperiment() {
  const navigate = useNavigate();
  const queryClient = useQueryClient();
  return (experiment: Schemas["ExperimentPublic"]) => {
    queryClient.setQueryData(experimentQuery(experiment.id).queryKey, experiment);
    queryClient.invalidateQueries(agentsQuery); // a bundled agent joins the roster when it first plays
    return navigate({ to: "/experiments/$id", params: { id: String(experiment.id) } });
  };
}
