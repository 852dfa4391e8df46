import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "./client";
import type { Agent } from "./types";

/** In place of a slug, it seats a person. */
export const HUMAN = "human";

/** The whole roster. Every query about agents has a key that starts with "agents". */
export const agentsQuery = queryOptions({
  queryKey: ["agents"],
  async queryFn() {
    const agents: Agent[] = [];
    for (;;) {
      const query = { limit: 1000, offset: agents.length };
      const { items, total } = await unwrap(api.GET("/api/v1/agents", { params: { query } }));
      agents.push(...items);
      if (agents.length >= total || items.length === 0) return agents;
    }
  },
});

export const agentQuery = (slug: string) =>
  queryOptions({
    queryKey: ["agents", slug],
    queryFn: () => unwrap(api.GET("/api/v1/agents/{slug}", { params: { path: { slug } } })),
  });

/** The kinds under which agents are listed, without the empty ones. */
export function groupAgents(agents: Agent[]) {
  const isCoin = (agent: Agent) => agent.kind === "policy" && agent.alpha !== null;
  return [
    {
      title: "Personas",
      about: "A role, a goal and a backstory, played by a language model.",
      agents: agents.filter((agent) => agent.kind === "llm"),
    },
    {
      title: "Policies",
      about: "Fixed rules that call no model and cost nothing.",
      agents: agents.filter((agent) => agent.kind === "policy" && !isCoin(agent)),
    },
    {
      title: "Random(α)",
      about: "Opponents that cooperate with a set probability, for the cooperation curve.",
      agents: agents.filter(isCoin),
    },
  ].filter((group) => group.agents.length > 0);
}

/** Names need not be unique, so add the slug where one is shared. */
export function distinctName(agent: Agent, among: Agent[]): string {
  const shared = among.some((other) => other !== agent && other.name === agent.name);
  return shared ? `${agent.name} (${agent.slug})` : agent.name;
}

/** The model that a persona names for itself, if any. */
export function ownModel(agent: Agent): string | undefined {
  if (agent.kind !== "llm" || !agent.llm) return undefined;
  return typeof agent.llm === "string" ? agent.llm : agent.llm.model;
}
