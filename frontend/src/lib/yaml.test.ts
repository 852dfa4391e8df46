import { expect, test } from "vitest";
import { readMapping, toYaml, writeMapping } from "./yaml";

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

test.each(["", " ", "a\n", "a\n\n\n", "  a\nb ", "\n", "a\r\nb", "\ta\n \n", "{{ x }}: #1", "no", "1"])(
  "the template %j survives a text box",
  (round) => {
    const inBox = writeMapping({ templates: { round } }).replaceAll(/\r\n?/g, "\n");
    expect(readMapping(inBox)).toEqual({ mapping: { templates: { round } } });
  },
);

test.each([
  ["a: 1\nb: [", /^Line 2: /],
  ["round: {{ round }}", /^Line 1: put a text that starts with \{ in quotes/],
  ["just words", /one “name: value”/],
  ["- a", /one “name: value”/],
  ["a: *b", /points nowhere/],
])("%j is no mapping", (text, fault) => {
  expect(readMapping(text).fault).toMatch(fault);
});
