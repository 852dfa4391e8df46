import { expect, test } from "vitest";
import { edgesOf } from "./machine-edges";

test.each([
  ["the opponent's move alone", [0, 1, 0, 1], ["C", "D"]],
  ["whole outcomes", [0, 1, 1, 0], ["CC DD", "CD DC"]],
  ["nothing", [0, 0, 0, 0], ["any"]],
])("arrows that depend on %s say so", (_, next, labels) => {
  const edges = edgesOf({ states: [{ name: "first", cooperate: 1, next }] });
  expect(edges.map(({ label }) => label)).toEqual(labels);
});
