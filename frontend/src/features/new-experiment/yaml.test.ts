import { expect, test } from "vitest";
import { toYaml } from "./yaml";

test("mappings nest, lists of scalars stay on a line, and undefined is left out", () => {
  const design = { agents: ["tft", "random-50"], seed: undefined, game: { noise: 0.05, payoffs: {} } };
  expect(toYaml({ ...design, pairs: [["a", "b"]], factors: { labels: [null, { cooperate: "J" }] } })).toBe(
    `agents: [tft, random-50]
game:
  noise: 0.05
  payoffs: {}
pairs:
  - [a, b]
factors:
  labels:
    - null
    - cooperate: J
`,
  );
});

test.each([
  ["No", '"No"'],
  ["null", '"null"'],
  ["007", '"007"'],
  ["a: b # c", '"a: b # c"'],
  ["a, b", '"a, b"'],
  ["{history}\n", '"{history}\\n"'],
  ["padded ", '"padded "'],
  ["a\u2028b", '"a\\u2028b"'],
  ["?a", '"?a"'],
  ["", '""'],
])("the text %j stays that text", (text, written) => {
  expect(toYaml({ name: text })).toBe(`name: ${written}\n`);
});
