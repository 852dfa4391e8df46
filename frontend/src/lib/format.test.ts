import { expect, test } from "vitest";
import { ago, dollars, matchRange, percent, shorten } from "./format";

test.each([
  [null, "unknown"],
  [0, "$0.00"],
  [0.0000123, "$0.000012"],
  [1234.5, "$1,234.50"],
])("a cost of %j reads %s", (usd, text) => expect(dollars(usd)).toBe(text));

test.each([
  [null, "–"],
  [0, "0%"],
  [0.001, "<1%"],
  [1 / 3, "33%"],
  [0.999, ">99%"],
  [1, "100%"],
])("a share of %j reads %s", (share, text) => expect(percent(share)).toBe(text));

test("ages count from the timestamp's own zone", () => {
  const now = Date.parse("2026-01-01T12:00:00Z");
  expect(ago("2026-01-01T12:55:00+01:00", now)).toBe("5 min ago");
  expect(ago("2026-01-01T12:00:09Z", now)).toBe("just now");
});

test("a long name keeps both ends, and a short one is left alone", () => {
  expect(shorten("Selfish (ollama/llama3.2)", 17)).toBe("Selfish …lama3.2)");
  expect(shorten("TFT", 3)).toBe("TFT");
});

test("a range of matches is singular only where every count is one", () => {
  expect([[1, 1], [1, 3], [2]].map(matchRange)).toEqual(["1 match", "1 to 3 matches", "2 matches"]);
});
