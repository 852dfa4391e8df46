import { expect, test } from "vitest";
import { scoreAfter, tallies } from "./tally";

test("all moves show before the stream has caught up, but only the scores that the server has sent", () => {
  const first = { a: { move: "C", payoff: 0, score: 0 }, b: { move: "D", payoff: 5, score: 5 } } as const;
  const rounds = tallies({ moves_a: "CCD", moves_b: "DCC", score_a: 8, score_b: 8.5 }, [first]);
  expect(rounds.map(({ a, b }) => a.move + b.move)).toEqual(["CD", "CC", "DC"]);
  expect([undefined, ...rounds].map((round) => scoreAfter(round, "b"))).toEqual([0, 5, undefined, 8.5]);
});
