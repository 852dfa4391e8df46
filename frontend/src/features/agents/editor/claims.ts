/** What an agent says of its own play: a policy's description and source, and a persona's type. */
import { type AgentDraft, isPersonaDraft } from "./agent-draft";
import { type PolicyDraft, ruleOf } from "./policy-draft";

const WORDS = ["description", "source"] as const;
const PROMPT = ["role", "goal", "backstory", "override"] as const;

const equal = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);
const machineOf = ({ states }: PolicyDraft) => states.map(({ name: _, ...state }) => state);

const samePrompt = (draft: AgentDraft, original: AgentDraft) =>
  PROMPT.every((name) => draft[name].trim() === original[name].trim());

// The form of states opens with the original's machine, whatever form that was written in.
const sameRule = ({ rule }: AgentDraft, { rule: original }: AgentDraft) =>
  rule.form === "states"
    ? equal(machineOf(rule), machineOf(original))
    : equal(ruleOf(rule), ruleOf(original));

/**
 * The draft after a change. The original's claims go with the change that leaves its rule or prompt, and come
 * back with the one that returns to it. What the user has written or chosen stays.
 */
export function revise(draft: AgentDraft, changes: Partial<AgentDraft>, original: AgentDraft): AgentDraft {
  const next = { ...draft, ...changes };
  function follow<T>(same: typeof sameRule, value: T, claim: T, none: T) {
    if (same(draft, original) === same(next, original)) return value;
    const [from, to] = same(next, original) ? [none, claim] : [claim, none];
    return value === from ? to : value;
  }
  const rule = { ...next.rule };
  for (const name of WORDS) rule[name] = follow(sameRule, rule[name], original.rule[name], "");
  return { ...next, rule, personaType: follow(samePrompt, next.personaType, original.personaType, "custom") };
}

/** Says what `revise` took away, while it is still missing. */
export function describeDropped(draft: AgentDraft, original: AgentDraft): string | undefined {
  if (isPersonaDraft(draft)) {
    const dropped = draft.personaType === "custom" && original.personaType !== "custom";
    if (!dropped || samePrompt(draft, original)) return undefined;
    return "The prompt has changed, so Persona type is Custom. If it still states the old rule, choose that type again.";
  }
  const dropped = WORDS.filter((name) => original.rule[name] && !draft.rule[name]);
  if (dropped.length === 0 || sameRule(draft, original)) return undefined;
  return `The rule has changed, so it does not keep the old ${dropped.join(" and ")}.`;
}
