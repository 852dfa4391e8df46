import { expect, test } from "vitest";
import type { Persona } from "@/api/types";
import { agentDraftOf, toInput } from "./agent-draft";

const persona = (llm: Persona["llm"]) =>
  ({
    kind: "llm",
    name: "n",
    role: "r",
    goal: "g",
    backstory: "b",
    persona_type: "custom",
    temperature: 0.2,
    llm,
  }) as Persona;

test("editing keeps a model's parameters, and the temperature that really applies", () => {
  const llm = {
    model: "m",
    reasoning_effort: "low",
    max_output_tokens: 99,
    top_p: 0,
    service_tier: "flex",
    logprobs: true,
  } as const;
  expect(toInput(agentDraftOf(persona({ ...llm, temperature: 1 })))).toMatchObject({ llm, temperature: 1 });
});

test("emptying the model clears it, so that the default plays", () => {
  expect(toInput({ ...agentDraftOf(persona("m")), model: " " })).toMatchObject({
    llm: null,
    temperature: 0.2,
  });
});

test.each([{ age: 34, likes: ["tea"] }, {}])("a persona with only the variables %j stays so", (vars) => {
  const bare = { role: null, goal: null, backstory: null, vars };
  expect(toInput(agentDraftOf({ ...persona(null), ...bare }))).toMatchObject(bare);
});

test("emptying the variables clears them", () => {
  expect(toInput({ ...agentDraftOf({ ...persona(null), vars: { a: 1 } }), vars: "\n" }).vars).toBeNull();
});
