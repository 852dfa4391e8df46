import type { Agent, AgentInput, ModelChoice, Persona } from "@/api/types";
import type { Thinking } from "@/components/game/llm-input";
import { BLANK_POLICY, type PolicyDraft, policyDraftOf, ruleOf } from "./policy-draft";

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
  thinking?: Thinking;
  override: string;
  rule: PolicyDraft;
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
  override: "",
  rule: BLANK_POLICY,
};

export function draftOf(agent: Agent): Draft {
  const { kind, name } = agent;
  if (kind === "policy") return { ...BLANK, kind, name, rule: policyDraftOf(agent) };
  const choice: ModelChoice | null = typeof agent.llm === "string" ? { model: agent.llm } : agent.llm;
  return {
    ...BLANK,
    name,
    role: agent.role,
    goal: agent.goal,
    backstory: agent.backstory,
    override: agent.system_prompt_override ?? "",
    personaType: agent.persona_type,
    model: choice?.model ?? "",
    temperature: choice?.temperature ?? agent.temperature,
    thinking: { reasoning_effort: choice?.reasoning_effort, max_output_tokens: choice?.max_output_tokens },
  };
}

export function toInput(draft: Draft): AgentInput {
  const { kind, name, role, goal, backstory, rule, thinking = {} } = draft;
  if (kind === "policy")
    return {
      kind,
      name,
      ...ruleOf(rule),
      description: rule.description.trim() || null,
      source: rule.source.trim() || null,
    };
  const model = draft.model.trim();
  const llm = Object.values(thinking).some(Boolean) ? { model, ...thinking } : model;
  return {
    kind,
    name,
    role,
    goal,
    backstory,
    system_prompt_override: draft.override.trim() || null,
    persona_type: draft.personaType,
    temperature: draft.temperature ?? 0,
    llm: model ? llm : null,
  };
}

/** Only what shapes the prompt, with a marker in each field that is still empty. */
export function toPreview({ role, goal, backstory, override }: Draft): AgentInput {
  return {
    kind: "llm",
    name: "Draft",
    role: role.trim() || "‹role›",
    goal: goal.trim() || "‹goal›",
    backstory: backstory.trim() || "‹backstory›",
    system_prompt_override: override.trim() || null,
  };
}
