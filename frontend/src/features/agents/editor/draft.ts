import type { Agent, AgentInput, ModelChoice, Persona } from "@/api/types";

/** An agent as the editor holds it: flat, and with both kinds' fields, so that switching kind loses nothing. */
export type Draft = {
  kind: Agent["kind"];
  name: string;
  role: string;
  goal: string;
  backstory: string;
  personaType: Persona["persona_type"];
  model: string;
  temperature?: number;
  effort?: NonNullable<ModelChoice["reasoning_effort"]>;
  tokenCap?: number;
  policy: string;
  alpha?: number;
};

export type DraftProps = { draft: Draft; change: (changes: Partial<Draft>) => void };

export const BLANK: Draft = {
  kind: "llm",
  name: "",
  role: "",
  goal: "",
  backstory: "",
  personaType: "custom",
  model: "",
  policy: "RANDOM",
};

export function draftOf(agent: Agent): Draft {
  const { kind, name } = agent;
  if (kind === "policy")
    return { ...BLANK, kind, name, policy: agent.policy, alpha: agent.alpha ?? undefined };
  const choice: ModelChoice | null = typeof agent.llm === "string" ? { model: agent.llm } : agent.llm;
  return {
    ...BLANK,
    name,
    role: agent.role,
    goal: agent.goal,
    backstory: agent.backstory,
    personaType: agent.persona_type,
    model: choice?.model ?? "",
    temperature: choice?.temperature ?? agent.temperature,
    effort: choice?.reasoning_effort ?? undefined,
    tokenCap: choice?.max_output_tokens ?? undefined,
  };
}

export function toInput(draft: Draft): AgentInput {
  const { kind, name, role, goal, backstory, policy, effort, tokenCap } = draft;
  if (kind === "policy")
    return { kind, name, policy, alpha: policy === "RANDOM" ? (draft.alpha ?? 0.5) : null };
  const model = draft.model.trim();
  const llm = effort || tokenCap ? { model, reasoning_effort: effort, max_output_tokens: tokenCap } : model;
  return {
    kind,
    name,
    role,
    goal,
    backstory,
    persona_type: draft.personaType,
    temperature: draft.temperature ?? 0,
    llm: model ? llm : null,
  };
}

/** Only what shapes the prompt, with a marker in each field that is still empty. */
export function toPreview({ role, goal, backstory }: Draft): AgentInput {
  return {
    kind: "llm",
    name: "Draft",
    role: role.trim() || "‹role›",
    goal: goal.trim() || "‹goal›",
    backstory: backstory.trim() || "‹backstory›",
  };
}
