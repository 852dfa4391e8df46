import { expect, test } from "vitest";
import { factorDraftsOf, faultOfFactors, toFactors } from "./factor-drafts";

const named = (name: string, ...levels: [string, string][]) => ({
  name,
  levels: levels.map(([name, settings]) => ({ name, settings })),
});

test("named levels come back whole and in their order", () => {
  const factors = {
    noise: [0, 0.1],
    language: { zh: { templates: { system: "", round: " 第{{ round }}轮 \n\n", reask: null } }, no: {} },
    chat: [true],
  };
  expect(JSON.stringify(toFactors(factorDraftsOf(factors)))).toBe(JSON.stringify(factors));
});

test("what is not begun is not sent, and is no fault", () => {
  const drafts = { x: named("", ["", ""]), y: named(" game ", ["one ", ""], ["", " "]) };
  expect(toFactors(drafts)).toEqual({ game: { one: {} } });
  expect(faultOfFactors(drafts)).toBeUndefined();
});

test.each([
  [[named("", ["a", ""])], "needs a name of its own"],
  [[named("noise", ["a", ""])], "stands for the setting Noise"],
  [[named("f", ["a", ""]), named("f", ["b", ""])], "Two factors are named “f”"],
  [[named("f", ["a", ""], ["a ", ""])], "two levels named “a”"],
  [[named("f", ["a", ""], ["", "noise: 1"])], "Level 2 of “f” needs a name"],
  [[named("f", ["a", "noise: 1\nnoise: 2"])], "Level “a” of “f”: Line 2"],
])("%j is refused", (factors, fault) => {
  expect(faultOfFactors(Object.fromEntries(factors.entries()))).toContain(fault);
});
