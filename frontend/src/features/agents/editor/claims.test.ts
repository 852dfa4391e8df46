import { expect, test } from "vitest";
import { type AgentDraft, BLANK, toInput } from "./agent-draft";
import { describeDropped, revise } from "./claims";
import type { PolicyDraft } from "./policy-draft";

const rule = { ...BLANK.rule, policy: "TFT", description: "Plays TFT.", source: "A paper" };
const policy: AgentDraft = { ...BLANK, kind: "policy", rule };
const persona: AgentDraft = { ...BLANK, backstory: "You forgive.", personaType: "forgiving" };

const edited = (...steps: Partial<PolicyDraft>[]) =>
  steps.reduce(
    (draft: AgentDraft, step) => revise(draft, { rule: { ...draft.rule, ...step } }, policy),
    policy,
  );

test("another rule loses the old one's description and source, and says so", () => {
  const draft = edited({ policy: "ALLD" });
  expect(toInput(draft)).toMatchObject({ policy: "ALLD", description: null, source: null });
  expect(describeDropped(draft, policy)).toContain("description and source");
});

test("they stay with the same machine, and return with the old rule", () => {
  expect(edited({ form: "states" }).rule.source).toBe("A paper");
  expect(edited({ policy: "ALLD" }, { policy: "TFT" })).toEqual(policy);
});

test("words written for the new rule stay, before or after it is changed", () => {
  const draft = edited(
    { description: "Mine." },
    { policy: "ALLD" },
    { source: "A paper" },
    { policy: "GRIM" },
  );
  expect(toInput(draft)).toMatchObject({ description: "Mine.", source: "A paper" });
});

test("a persona's type goes with its prompt, unless it is chosen again", () => {
  expect(revise(persona, { name: "Renamed", temperature: 1 }, persona).personaType).toBe("forgiving");
  const reworded = revise(persona, { backstory: "You defect." }, persona);
  expect(reworded.personaType).toBe("custom");
  const chosen = revise(reworded, { personaType: "forgiving" }, persona);
  expect(revise(chosen, { goal: "Win" }, persona).personaType).toBe("forgiving");
});
