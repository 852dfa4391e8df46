import { expect, test } from "vitest";
import { withLabels } from "./settings";

test.each([
  ["Turn 'announce_noise' on if it should know.", "Set “Chance of noise” to “Announced” if it should know."],
  ["Raise 'rounds', or turn 'announce_horizon' off.", "Raise “Rounds”, or set “Horizon” to “Hidden”."],
  ["Give another in 'llm', or turn 'simulate' on.", "Give another in “Model”, or turn 'simulate' on."],
])("the advice %s names the form's label and option", (message, shown) => {
  expect(withLabels(message)).toBe(shown);
});
