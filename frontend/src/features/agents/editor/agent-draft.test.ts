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
  const llm = { model: "m", reasoning_effort: "low", max_output_tokens: 99 } as const;
  expect(toInput(agentDraftOf(persona({ ...llm, temperature: 1 })))).toMatchObject({ llm, temperature: 1 });
});

test("emptying the model clears it, so that the default plays", () => {
  expect(toInput({ ...agentDraftOf(persona("m")), model: " " })).toMatchObject({
    llm: null,
    temperature: 0.2,
  });
});
