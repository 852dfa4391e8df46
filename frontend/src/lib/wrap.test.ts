import { expect, test } from "vitest";
import { wrap } from "./wrap";

test.each([
  ["TFT, framing named, noise 0.1", 14, ["TFT, framing", "named, noise", "0.1"]],
  ["Troublemaking", 13, ["Troublemaking"]],
  ["openrouter/vendor/model x", 10, ["openrouter", "/vendor/mo", "del x"]],
  ["a\nb", 10, ["a", "b"]],
  ["🙂🙂🙂", 2, ["🙂🙂", "🙂"]],
  ["ab", -3, ["a", "b"]],
  ["", 5, []],
])("%j in lines of %d", (text, letters, lines) => {
  expect(wrap(text, letters)).toEqual(lines);
});
