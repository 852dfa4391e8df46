import { expect, test } from "vitest";
import type { Results } from "@/api/experiments";
import { levelId } from "@/components/results/levels";
import { ranked } from "./results/ranks";
import { EVERY_LEVEL, narrowingOf, sliceOf } from "./slice";

/** Each agent against one opponent, at two levels of noise and three of window. */
function resultsOf(agents: string[], noises = [0, 0.1]) {
  const conditions = noises.flatMap((noise) => [1, 5, 10].map((window) => ({ noise, window })));
  const standings = conditions.flatMap((factors) =>
    [...agents, "coin"].map((agent) => ({
      agent,
      factors,
      simulated: agent === "a",
      rank: 1,
      metrics: { payoff: { mean: factors.window > 1 ? 3 : 2 } },
    })),
  );
  return {
    players: [...agents, "coin"].map((slug) => ({
      slug,
      name: slug === "coin" ? "Coin" : "Twin",
      alpha: null,
      opponent_only: slug === "coin",
    })),
    standings,
    groups: standings.map((standing, cell) => ({ ...standing, opponent: "coin", cells: [cell] })),
  } as unknown as Results;
}

test("factors split while few lines result, and the rest start at their first level", () => {
  const positions = (agents: string[]) =>
    sliceOf(1, resultsOf(agents), {}).factors.map(({ position }) => position);
  expect(positions(["a", "b"])).toEqual([EVERY_LEVEL, EVERY_LEVEL]);
  expect(positions(["a", "b", "c"])).toEqual([EVERY_LEVEL, 0]);
});

test("a label tells apart namesakes, says simulated, and names only the factors that are split", () => {
  const slice = sliceOf(1, resultsOf(["a", "b"]), { agent: "a", levels: { window: 2 } });
  expect(slice.standings.map(slice.labelOf)).toEqual([
    "Twin (a) (simulated), noise 0",
    "Twin (a) (simulated), noise 0.1",
  ]);
});

test("a number leads to the cells of its own agent and condition", () => {
  const slice = sliceOf(7, resultsOf(["a", "b"]), { agent: "b", levels: { noise: 1, window: 0 } });
  expect(slice.standings.map((standing) => slice.matchesOf(standing).search)).toEqual([
    { experiment: 7, cell: [10] },
  ]);
});

test("choices that name nothing are passed over", () => {
  const slice = sliceOf(1, resultsOf(["a"]), { agent: "gone", levels: { noise: 9 } });
  expect(slice.standings).toHaveLength(6);
});

test("a link shows the same level after an extension has put another before it", () => {
  const { at } = sliceOf(1, resultsOf(["a"]), { levels: { noise: 1 } });
  expect(at).toEqual({ noise: "0.1", window: null });
  const extended = sliceOf(1, resultsOf(["a"], [0, 0.05, 0.1]), { at });
  expect(extended.standings.map(({ factors }) => factors.noise)).toEqual([0.1, 0.1, 0.1]);
  expect(extended.condition).toBe("noise 0.1");
});

test("long levels that differ only at the end have short names of their own", () => {
  const [first, second] = ["1", "2"].map((end) => levelId("A long prompt. ".repeat(500) + end));
  expect(first).not.toBe(second);
  expect(first?.length).toBeLessThan(40);
});

test("an agent without rivals has its conditions ranked, and ties share a rank", () => {
  const ranks = (agents: string[]) =>
    ranked(sliceOf(1, resultsOf(agents), { agent: "a", at: { noise: "0" } })).rows.map(
      ({ rank, factors }) => [rank, factors.window],
    );
  expect(ranks(["a"])).toEqual([
    [1, 5],
    [1, 10],
    [3, 1],
  ]);
  expect(ranks(["a", "b"])).toEqual([
    [1, 1],
    [1, 5],
    [1, 10],
  ]);
});

test("a large design is asked only for the level and the agents that are shown", () => {
  const conditions = Array.from({ length: 1000 }, (_, level) => ({ noise: level / 2000 }));
  const outline = { players: resultsOf(["a", "b"]).players, conditions, cells: 2000 };
  expect(narrowingOf(outline, {})).toEqual({ level: ["noise=0"], agent: ["a", "b"] });
  expect(narrowingOf(outline, { agent: "coin", at: { noise: "0.05" } })).toEqual({
    level: ["noise=0.05"],
    agent: ["coin"],
  });
  expect(narrowingOf(outline, { agent: "*", at: { noise: null } })).toEqual({ level: ["noise=0"] });
  expect(narrowingOf({ ...outline, cells: 200 }, { agent: "a" })).toEqual({});
});
