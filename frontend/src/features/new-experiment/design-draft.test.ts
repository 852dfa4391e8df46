import { expect, test } from "vitest";
import type { Design } from "@/api/types";
import { countPairings, designDraftOf, place, toDesign } from "./design-draft";

const SHARED: Design = {
  name: "n",
  replicates: 3,
  seed: 0,
  simulate: false,
  budget_usd: 0,
  budget_calls: 7,
  llm: { model: "m", reasoning_effort: "low" },
  game: { noise: 0.1 },
  factors: { llm: ["a", { model: "b", temperature: 1 }] },
  definitions: { own: { kind: "policy", name: "Own", policy: "TFT" } },
};

test.each([
  [{ agents: ["a", "b"], opponents: ["x", "y", "z"] }, 6],
  [{ agents: ["a", "b", "c", "d"] }, 10],
  [{ pairs: [["a", "own"]] }, 1],
])("a design with %j comes back whole", (players, pairings) => {
  const draft = designDraftOf({ ...SHARED, ...players });
  expect(toDesign(draft)).toEqual({ ...SHARED, ...players });
  expect(countPairings(draft)).toBe(pairings);
});

test("only the chosen kind of pairing is sent, and no blank field", () => {
  const draft = designDraftOf({
    name: " ",
    llm: "",
    agents: ["a"],
    opponents: ["b"],
    factors: { llm: [""] },
  });
  expect(toDesign({ ...draft, pairing: "round-robin" })).toEqual({ agents: ["a"] });
});

test("placing moves a slug and never repeats it", () => {
  expect(place(["a", "b", "c"], "c", "a")).toEqual(["c", "a", "b"]);
  expect(place(["a", "b"], "a")).toEqual(["b", "a"]);
  expect(place(["a", "b"], "a", "a")).toEqual(["a", "b"]);
});
