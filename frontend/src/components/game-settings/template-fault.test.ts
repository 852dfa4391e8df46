import { expect, test } from "vitest";
import { namedLine } from "./template-fault";

test("the line that a message names is found in the text, if the text still has it", () => {
  expect(namedLine("Line 3 has 'rond'.", "ab\n\n{{ rond }}\n")).toEqual({
    number: 3,
    text: "{{ rond }}",
    start: 4,
  });
  expect(namedLine("On line 2.", "ab")).toBeUndefined();
  expect(namedLine("It never ends.", "ab")).toBeUndefined();
});
