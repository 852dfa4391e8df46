import { definesRule, hasPersona } from "@/api/agents";
import type { Agent, AgentInput, ModelChoice, Persona, Policy } from "@/api/types";
import { hasParameters, type Tuning } from "@/components/models/llm-input";
import { readMapping, writeMapping } from "@/lib/yaml";
import { BLANK_POLICY, type PolicyDraft, policyDraftOf, ruleOf } from "./policy-draft";

/** The editor has a form for a persona and a form for a policy. */
export const FORMS = [
  { value: "llm", label: "Persona" },
  { value: "policy", label: "Policy" },
] as const;

/** Whether one of the editor's forms can hold this agent. */
export const isEditable = (agent: Agent): agent is Persona | Policy =>
  hasPersona(agent) || definesRule(agent);

/** An agent as the editor holds it: flat, and with both kinds' fields, so that switching kind loses nothing. */
export type AgentDraft = {
  kind: (typeof FORMS)[number]["value"];
  name: string;
  role: string;
  goal: string;
  backstory: string;
  personaType: Persona["persona_type"];
  model: string;
  temperature?: number;
  tuning?: Tuning;
  /** As YAML. */
  vars: string;
  override: string;
  rule: PolicyDraft;
};

export type AgentDraftProps = { draft: AgentDraft; change: (changes: Partial<AgentDraft>) => void };

export const BLANK: AgentDraft = {
  kind: "llm",
  name: "",
  role: "",
  goal: "",
  backstory: "",
  personaType: "custom",
  model: "",
  override: "",
  vars: "",
  rule: BLANK_POLICY,
};

/** Which of the `FORMS` a draft is written in. */
export const formOf = (draft: AgentDraft) => draft.kind;

export const isPersonaDraft = (draft: AgentDraft) => draft.kind === "llm";

export const hasVars = (draft: AgentDraft) => draft.vars.trim() !== "";

/** Opens a saved agent as a draft. */
export function agentDraftOf(agent: Persona | Policy): AgentDraft {
  const { kind, name } = agent;
  // An empty mapping is not none: it too lets a persona go without its three texts.
  const vars = agent.vars ? writeMapping(agent.vars) || "{}" : "";
  if (kind === "policy") return { ...BLANK, kind, name, vars, rule: policyDraftOf(agent) };
  const choice: ModelChoice =
    typeof agent.llm === "string" ? { model: agent.llm } : (agent.llm ?? { model: "" });
  const { model, temperature, ...tuning } = choice;
  return {
    ...BLANK,
    name,
    role: agent.role ?? "",
    goal: agent.goal ?? "",
    backstory: agent.backstory ?? "",
    vars,
    override: agent.system_prompt_override ?? "",
    personaType: agent.persona_type,
    model,
    temperature: temperature ?? agent.temperature,
    tuning,
  };
}

/** The definition to save, from the form that is chosen. */
export function toInput(draft: AgentDraft): AgentInput {
  const { kind, name, rule, tuning } = draft;
  const vars = hasVars(draft) ? readMapping(draft.vars).mapping : null;
  const text = (typed: string) => (vars && !typed.trim() ? null : typed);
  if (kind === "policy")
    return {
      kind,
      name,
      vars,
      ...ruleOf(rule),
      description: rule.description.trim() || null,
      source: rule.source.trim() || null,
    };
  const model = draft.model.trim();
  const llm = hasParameters({ model, ...tuning }) ? { model, ...tuning } : model;
  return {
    kind,
    name,
    vars,
    role: text(draft.role),
    goal: text(draft.goal),
    backstory: text(draft.backstory),
    system_prompt_override: draft.override.trim() || null,
    persona_type: draft.personaType,
    temperature: draft.temperature ?? 0,
    llm: model ? llm : null,
  };
}

/** Only what shapes the prompt, with a marker in each field that is still empty. */
export function toPreview({ role, goal, backstory, override }: AgentDraft): AgentInput {
  return {
    kind: "llm",
    name: "Draft",
    role: role.trim() || "‹role›",
    goal: goal.trim() || "‹goal›",
    backstory: backstory.trim() || "‹backstory›",
    system_prompt_override: override.trim() || null,
  };
}
