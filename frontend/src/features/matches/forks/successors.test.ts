import { expect, test } from "vitest";
import type { Agent, Entrant } from "@/api/types";
import { personaAfter } from "./successors";

const persona = (llm: string | null) =>
  ({ kind: "llm", name: "Mine", slug: "mine", backstory: "Mine.", llm }) as Agent;
const was = { agent: persona("own/old"), model: { model: "chosen/for-the-match" } } as unknown as Entrant;

test.each([
  ["nothing changes", {}, "chosen/for-the-match"],
  ["a model is named", { llm: "named/model", edited: persona("own/new") }, "named/model"],
  ["only the wording was edited", { edited: persona("own/old") }, "chosen/for-the-match"],
  ["the agent's own model was edited", { edited: persona("own/new") }, "own/new"],
  ["the agent's own model was removed", { edited: persona(null) }, "the/default"],
  ["another persona takes the seat", { taker: persona("own/new") }, "chosen/for-the-match"],
  ["a policy takes the seat", { taker: { kind: "policy" } as Agent }, undefined],
])("the model that a fork names when %s", (_, changes, model) => {
  expect(personaAfter(was, changes, "the/default")?.model.model).toBe(model);
});
