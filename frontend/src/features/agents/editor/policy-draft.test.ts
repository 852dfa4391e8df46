import { expect, test } from "vitest";
import type { Schemas } from "@/api/client";
import { BLANK_POLICY, faultOf, fixArrows, policyDraftOf, ruleOf } from "./policy-draft";

const TWO_STATES = [
  { name: "a", cooperate: 0.25, next: [0, 1, 1, 0] },
  { name: "b", cooperate: 0, next: [1, 1, 1, 0] },
];

test.each([
  { policy: "RANDOM", alpha: 0 },
  { memory_one: { opening: 0, cc: 8 / 9, cd: 0.5, dc: 1 / 3, dd: 0 } },
  { lookup: { start: 0, "CD xD": 0.5, default: 1 } },
  { lookup: { start: 1, xC: 1, xD: 0 } },
  { states: TWO_STATES.map((state) => ({ ...state, next: state.next.map((to) => "ab"[to]) })) },
])("the rule %j comes back as it was", (rule) => {
  const agent = { ...rule, rule: { states: TWO_STATES } } as unknown as Schemas["PolicyAgentPublic"];
  expect(ruleOf(policyDraftOf(agent))).toEqual(rule);
});

test("WSLS is still WSLS when its form is changed to memory one", () => {
  const states = [1, 0].map((cooperate) => ({ name: String(cooperate), cooperate, next: [0, 1, 1, 0] }));
  const draft = policyDraftOf({
    policy: "WSLS",
    rule: { states },
  } as unknown as Schemas["PolicyAgentPublic"]);
  expect(ruleOf({ ...draft, form: "memory-one" })).toEqual({
    memory_one: { opening: 1, cc: 1, cd: 0, dc: 0, dd: 1 },
  });
});

test("removing a state sends its arrows to the start", () => {
  const left = [
    { id: 1, name: "b", cooperate: 0, next: [0, 1, 2, 0] },
    { id: 2, name: "c", cooperate: 1, next: [2, 2, 2, 0] },
  ];
  expect(fixArrows(left).map(({ next }) => next)).toEqual([
    [1, 1, 2, 1],
    [2, 2, 2, 1],
  ]);
});

test("two rows about the same rounds are refused, not merged", () => {
  const rows = ["CC", "xD", "xD"].map((round) => ({ rounds: [round], cooperate: 1 }));
  expect(faultOf({ ...BLANK_POLICY, form: "lookup", lookup: { rows } })).toMatch(/^Rows 2 and 3 /);
  expect(faultOf({ ...BLANK_POLICY, form: "states", lookup: { rows } })).toBeUndefined();
});
