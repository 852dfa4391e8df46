import { expect, test } from "vitest";
import { describeGame } from "./describe";
import { isDilemma, isSymmetric, pointsOf, withSeatsSwapped } from "./payoffs";

const SEXES = {
  payoffs: { temptation: 0, reward: 10, punishment: 7 },
  payoffs_b: { reward: 7, punishment: 10 },
};

test("seat B's points are from its own side, and A's where it names none", () => {
  expect(pointsOf(SEXES, "a")).toEqual({ CC: 10, CD: 0, DC: 0, DD: 7 });
  expect(pointsOf(SEXES, "b")).toEqual({ CC: 7, CD: 0, DC: 0, DD: 10 });
  expect(pointsOf(withSeatsSwapped(SEXES), "b")).toEqual(pointsOf(SEXES, "a"));
  expect(pointsOf({ payoffs_b: { sucker: -1 } }, "b")).toEqual({ CC: 3, CD: -1, DC: 5, DD: 1 });
});

test("a game is a dilemma only if it is one for both seats", () => {
  expect(isDilemma({ payoffs_b: { temptation: 9 } })).toBe(true);
  expect(isDilemma({ payoffs_b: { temptation: 2 } })).toBe(false);
});

test("seat B's payoffs are told only where they differ", () => {
  expect(isSymmetric({ payoffs_b: { reward: 3 } })).toBe(true);
  expect(describeGame({ payoffs_b: {}, templates: { system: null } })).toBe(
    "100 rounds · payoffs 5 / 3 / 1 / 0",
  );
  expect(describeGame({ ...SEXES, templates: { system: "" } })).toBe(
    "100 rounds · payoffs 0 / 10 / 7 / 0 for A, 0 / 7 / 10 / 0 for B · no system message",
  );
});
