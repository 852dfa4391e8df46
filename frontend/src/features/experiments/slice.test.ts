import { expect, test } from "vitest";
import type { Results } from "@/api/experiments";
import { EVERY_LEVEL, sliceOf } from "./slice";

/** Each agent against one opponent, at two levels of noise and three of window. */
function resultsOf(agents: string[]) {
  const conditions = [0, 0.1].flatMap((noise) => [1, 5, 10].map((window) => ({ noise, window })));
  const standings = conditions.flatMap((factors) =>
    [...agents, "coin"].map((agent) => ({ agent, factors, simulated: agent === "a" })),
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
