import { expect, test } from "vitest";
import { type ModelCard, sorted } from "./cards";

const card = (name: string, mean: number | null) =>
  ({ name, figures: { payoff: { mean } }, nearest: [], cost_usd: null }) as unknown as ModelCard;

test("a figure that was not measured sorts last in both directions", () => {
  const cards = [card("b", null), card("c", 10), card("a", 9)];
  const names = (column: string, descending: boolean) =>
    sorted(cards, column, descending).map(({ name }) => name);
  expect(names("payoff", false)).toEqual(["a", "c", "b"]);
  expect(names("payoff", true)).toEqual(["c", "a", "b"]);
  expect(names("no such column", false)).toEqual(["a", "b", "c"]);
});
