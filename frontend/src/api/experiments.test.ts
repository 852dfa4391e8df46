import { expect, test } from "vitest";
import { canResume, type Experiment, leftOver } from "./experiments";

const battery = (failed: number, questions_left: number, imported = false) =>
  ({ status: "completed", progress: { failed, cancelled: 0 }, questions_left, imported }) as Experiment;

test.each([
  [battery(0, 0), ""],
  [battery(0, 5), "5 questions"],
  [battery(2, 0), "2 matches"],
  [battery(2, 1), "2 matches and 1 question"],
  [battery(2, 1, true), ""],
])("a completed battery can be retried for its matches or its questions (%#)", (experiment, left) => {
  expect([leftOver(experiment), canResume(experiment)]).toEqual([left, left !== ""]);
});
