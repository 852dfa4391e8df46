import { expect, test } from "vitest";
import { repeatsOf } from "./repeats";

const told = (moves: string) => repeatsOf(moves).map(({ moves, times }) => `${moves}×${times}`);

test.each([
  [`${"C".repeat(99)}D`, ["C×99", "D×1"]],
  [`${"DC".repeat(49)}DD`, ["DC×49", "DD×1"]],
  [`D${"CCCD".repeat(5)}`, ["DCCC×5", "D×1"]],
  ["CDDC", ["CDDC×1"]],
  ["", []],
])("%s", (moves, expected) => {
  expect(told(moves)).toEqual(expected);
});

test("every sequence of up to 11 moves is given back whole", () => {
  for (let bits = 1; bits < 2 ** 12; bits++) {
    const moves = bits.toString(2).slice(1).replaceAll("0", "C").replaceAll("1", "D");
    const parts = repeatsOf(moves).map((part) => part.moves.repeat(part.times));
    expect(parts.join("")).toBe(moves);
  }
});
