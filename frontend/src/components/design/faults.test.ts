import { expect, test } from "vitest";
import { unwrap } from "@/api/client";
import { wordFault } from "./faults";

const SMALL = "It should be less than or equal to 1.";

test.each([
  ["game.stop_probability", SMALL, "Stop probability should be less than or equal to 1."],
  ["factors.noise.2", SMALL, "Noise, level 3 should be less than or equal to 1."],
  ["states.0.cooperate", SMALL, "State 1, P(C) should be less than or equal to 1."],
  ["samples", SMALL, "Repeats should be less than or equal to 1."],
  ["memory_one.dd", SMALL, "After DD should be less than or equal to 1."],
  ["budget_usd", SMALL, "Budget in dollars should be less than or equal to 1."],
  ["game.prompt", "A brace is open.", "Your own round prompt: A brace is open."],
  ["game.templates.reask", "Line 2 of the reask template is open.", "Line 2 of the re-ask template is open."],
  ["factors.language.fr.noise", SMALL, "Language, level “fr”, Noise should be less than or equal to 1."],
  ["simulate", "'m' cannot be called.", "'m' cannot be called. Or name another model."],
  [undefined, undefined, "As the server put it."],
])("%s is worded by its label", async (field, cause, worded) => {
  const [message, wording] = ["As the server put it.", { labels: { samples: "Repeats" } }];
  expect(wordFault({ code: "invalid", message, field, cause }, wording)).toBe(worded);

  const refusal = { error: { detail: message, field, cause }, response: new Response(null, { status: 422 }) };
  expect(await unwrap(Promise.resolve(refusal)).catch((error) => wordFault(error, wording))).toBe(worded);
});
