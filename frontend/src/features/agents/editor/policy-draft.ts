import type { Schemas } from "@/api/client";
import type { Machine, Policy } from "@/api/types";

/** Undefined while its box is empty. */
export type Chance = number | undefined;

/** States lead to ids, so that one can be renamed or removed. */
export type DraftState = { id: number; name: string; cooperate: Chance; next: number[] };

/** `rounds` are the last ones, oldest first, each as the own move and the opponent's, with x for either. */
export type LookupRow = { rounds: string[]; cooperate: Chance };

/** A rule in all its forms at once, so that switching between them loses nothing. */
export type PolicyDraft = {
  form: "built-in" | "memory-one" | "lookup" | "states";
  policy: string;
  alpha?: number;
  memoryOne: Partial<Schemas["MemoryOne-Input"]>;
  lookup: { start?: number; default?: number; rows: LookupRow[] };
  states: DraftState[];
  description: string;
  source: string;
};

const withIds = ({ states }: Machine): DraftState[] => states.map((state, id) => ({ id, ...state }));

/** How a machine answers round 1, which for one with a memory of one round is all of its rule. */
function firstAnswers({ states }: Machine): PolicyDraft["memoryOne"] {
  const [cc, cd, dc, dd] = states[0]?.next.map((state) => states[state]?.cooperate) ?? [];
  return { opening: states[0]?.cooperate, cc, cd, dc, dd };
}

export const BLANK_POLICY: PolicyDraft = {
  form: "built-in",
  policy: "RANDOM",
  memoryOne: { opening: 1, cc: 1, cd: 0, dc: 1, dd: 0 },
  lookup: { default: 1, rows: [{ rounds: ["xD", "xD"], cooperate: 0 }] },
  states: withIds({
    states: [
      { name: "calm", cooperate: 1, next: [0, 1, 0, 1] },
      { name: "angry", cooperate: 0, next: [0, 1, 0, 1] },
    ],
  }),
  description: "",
  source: "",
};

/** Opens a saved policy as a draft. */
export function policyDraftOf(agent: Policy): PolicyDraft {
  const draft = {
    ...BLANK_POLICY,
    ...(agent.rule && { states: withIds(agent.rule), memoryOne: firstAnswers(agent.rule) }),
    description: agent.description ?? "",
    source: agent.source ?? "",
  };
  if (agent.memory_one) return { ...draft, form: "memory-one", memoryOne: agent.memory_one };
  if (agent.states) return { ...draft, form: "states" };
  if (!agent.lookup) return { ...draft, policy: agent.policy, alpha: agent.alpha ?? undefined };
  const { start, default: otherwise, ...keys } = agent.lookup;
  const rows = Object.entries(keys).map(([key, cooperate]) => ({ rounds: key.split(" "), cooperate }));
  return { ...draft, form: "lookup", lookup: { start, default: otherwise, rows } };
}

/** Arrows that led to a removed state lead to the start. */
export function fixArrows(states: DraftState[]): DraftState[] {
  const ids = new Set(states.map(({ id }) => id));
  const start = states[0]?.id ?? 0;
  return states.map((state) => ({ ...state, next: state.next.map((id) => (ids.has(id) ? id : start)) }));
}

/** What the server would never see, because a table cannot hold one key twice. */
export function faultOf({ form, lookup }: PolicyDraft): string | undefined {
  const keys = lookup.rows.map(({ rounds }) => rounds.join(" "));
  const again = keys.findIndex((key, row) => keys.indexOf(key) < row);
  if (form !== "lookup" || again < 0) return undefined;
  return `Rows ${keys.indexOf(keys[again] ?? "") + 1} and ${again + 1} are about the same rounds. Change or remove one.`;
}

type Rule = Pick<Schemas["PolicyAgent-Input"], "policy" | "alpha" | "memory_one" | "lookup" | "states">;

/** The fields of a definition that give the draft's rule, in the form that is chosen. */
export function ruleOf({ form, policy, alpha, memoryOne, lookup, states }: PolicyDraft): Rule {
  if (form === "built-in") return { policy, alpha: policy === "RANDOM" ? (alpha ?? 0.5) : null };
  if (form === "memory-one")
    return { memory_one: { opening: 0, cc: 0, cd: 0, dc: 0, dd: 0, ...defined(memoryOne) } };
  if (form === "lookup") {
    const { rows, ...special } = lookup;
    const keys = rows.map(({ rounds, cooperate = 0 }) => [rounds.join(" "), cooperate]);
    return { lookup: { ...defined(special), ...Object.fromEntries(keys) } };
  }
  const names = new Map(states.map(({ id, name }) => [id, name]));
  return {
    states: states.map(({ name, cooperate = 0, next }) => ({
      name,
      cooperate,
      next: next.map((id) => names.get(id) ?? ""),
    })),
  };
}

const defined = (chances: Record<string, Chance>) =>
  Object.fromEntries(Object.entries(chances).filter(([, chance]) => chance !== undefined));
