import { expect, test } from "vitest";
import { toCsv } from "./csv";

test.each([
  ["=SUM(A1)", `"'=SUM(A1)"`],
  ["+1", `"'+1"`],
  ["-2", `"'-2"`],
  ["@x", `"'@x"`],
  ["  =1", `"'  =1"`],
  ["\t1", '"\'\t1"'],
  ["a;=1", '"a;=1"'],
  ['say "C", then\nD', '"say ""C"", then\nD"'],
  [-2.5, "-2.5"],
  [0, "0"],
  [false, "false"],
  [null, ""],
])("%j is written as %j", (value, written) => {
  expect(toCsv([{ value }])).toBe(`value\r\n${written}\r\n`);
});

test("columns come from every row, and their names are guarded too", () => {
  expect(toCsv([{ a: 1 }, { "=b": 2 }])).toBe(`a,"'=b"\r\n1,\r\n,2\r\n`);
});
