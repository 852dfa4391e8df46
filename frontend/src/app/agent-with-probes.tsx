import type { Persona } from "@/api/types";
import { AgentPage } from "@/features/agents/agent-page";
import { FidelityLink } from "@/features/probes/fidelity-link";
import { RunsTab } from "@/features/probes/runs-tab";

const probeTabs = (agent: Persona) => [
  { value: "probes", label: "Probes", content: <RunsTab key="probes" type="probes" agent={agent} /> },
  { value: "checks", label: "Comprehension", content: <RunsTab key="checks" type="checks" agent={agent} /> },
];

/** An agent's page with the parts that probes add. They meet here, so that neither feature imports the other. */
export function AgentWithProbes() {
  return <AgentPage probeTabs={probeTabs} probeLink={(id) => <FidelityLink probeId={id} />} />;
}
