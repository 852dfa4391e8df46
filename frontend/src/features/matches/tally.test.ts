import { expect, test } from "vitest";
import { tallies } from "./tally";

test("each seat is paid for its own outcome, and fractions add up cleanly", () => {
  const rounds = tallies("CCDD", "DCCD", { temptation: 0.5, reward: 0.2, punishment: 0.15, sucker: 0.1 });
  expect(rounds.map(({ a }) => a.score)).toEqual([0.1, 0.3, 0.8, 0.95]);
  expect(rounds.map(({ b }) => b.payoff)).toEqual([0.5, 0.2, 0.1, 0.15]);
});
