import { queryOptions } from "@tanstack/react-query";
import { api, type Schemas, unwrap } from "./client";
import type { Agent, AgentInput, Opponent, OwnAgent, Persona, Policy } from "./types";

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

/** Whether a model can play a definition: it has a role, a goal and a backstory, or variables in their place. */
export function hasPersona<T extends object>(
  agent: T | null | undefined,
): agent is Extract<T, { backstory?: string | null }> {
  return agent != null && ("backstory" in agent || "persona_type" in agent);
}

/** Whether a persona lacks a text that the standard system prompt is made of. */
export const needsTemplate = ({
  role,
  goal,
  backstory,
  system_prompt_override,
}: Schemas["LlmAgent-Input"] | Persona) => !system_prompt_override && !(role && goal && backstory);

export const NEEDS_TEMPLATE = "It plays only in a game with its own system template.";

/** Whether a definition only records code or a server of the user's own, which the app cannot change. */
export function isOwn<T extends object>(
  agent: T | null | undefined,
): agent is Extract<T, { earlier_hashes: unknown }> {
  return agent != null && "earlier_hashes" in agent;
}

/** Whether an agent always plays by a rule that can be shown. A persona's rule only stands in for a model. */
export const definesRule = (agent: Agent): agent is Policy => !hasPersona(agent) && agent.rule !== null;

/** The probe that an agent was distilled from, if it was. */
export const originOf = (agent: Agent) => ("origin" in agent ? agent.origin : null);

/** Names need not be unique, so add the slug where one is shared. */
export function distinctName(agent: Agent, among: Agent[]): string {
  const shared = among.some((other) => other !== agent && other.name === agent.name);
  return shared ? `${agent.name} (${agent.slug})` : agent.name;
}

/** The model that a persona names for itself, if any. */
export function ownModel(agent: Agent | AgentInput): string | undefined {
  if (!hasPersona(agent) || !agent.llm) return undefined;
  return typeof agent.llm === "string" ? agent.llm : agent.llm.model;
}

/** Tells an agent from a deleted one with the same slug. Key by it whatever the browser keeps about an agent. */
export const identityOf = ({ slug, created_at }: Agent) => `${slug}.${created_at}`;

/** Names a persona together with the model that plays it. With no model, it is the plain slug. */
export const onModel = (slug: string, model = "") => (model.trim() ? `${slug}@${model.trim()}` : slug);

/** The agent's slug and the model in a player's slug. A model's name may itself hold an @. */
export function splitPlayer(player: string): { slug: string; model?: string } {
  const at = player.indexOf("@");
  return at < 0 ? { slug: player } : { slug: player.slice(0, at), model: player.slice(at + 1) };
}

/** What a template may tell the other seat of an agent. */
export const asOpponent = (agent: Agent | AgentInput | OwnAgent): Opponent => ({
  name: agent.name,
  vars: ("vars" in agent && agent.vars) || undefined,
});
