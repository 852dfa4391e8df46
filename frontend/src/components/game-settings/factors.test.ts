import { expect, test } from "vitest";
import { atLevel, levelsOf, valuesOf } from "./factors";

const language = { en: {}, fr: { llm: "m", answer: "json", templates: { round: "Oui ?" } } };

test("a level keeps the templates and payoffs that it does not name", () => {
  const game = { payoffs: { reward: 4 }, templates: { system: "", round: "Yes?" } };
  expect(levelsOf("language", language).map(({ settings }) => atLevel(game, settings))).toEqual([
    game,
    { ...game, answer: "json", templates: { system: "", round: "Oui ?" } },
  ]);
});

test("a setting's values come from named levels too, and a factor replaces the game's", () => {
  expect(valuesOf("answer", { answer: "exact" }, { language })).toEqual(["exact", undefined, "json"]);
  expect(valuesOf("chat", { chat: true }, { chat: [false] })).toEqual([false]);
});
