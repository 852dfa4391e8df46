import { expect, test } from "vitest";
import { onModel, splitPlayer } from "@/api/agents";
import { findPlayer, playerGroups } from "./players";

test("a player's slug is split at its first @", () => {
  expect(splitPlayer(onModel("kim", " host/m@2024 "))).toEqual({ slug: "kim", model: "host/m@2024" });
  expect(splitPlayer(onModel("kim", " "))).toEqual({ slug: "kim" });
});

test("a persona on a named model keeps its definition, and is named with the model", () => {
  const kim = { kind: "llm", name: "Kim", persona_type: "custom", vars: { age: 3 } } as const;
  expect(findPlayer(playerGroups([], { kim }, ["kim@m"]), "kim@m")).toEqual({
    slug: "kim@m",
    name: "Kim (m)",
    inline: kim,
    hasPersona: true,
    asOpponent: { name: "Kim", vars: { age: 3 } },
  });
});
