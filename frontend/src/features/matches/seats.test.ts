import { expect, test } from "vitest";
import { type Entrant, SEATS } from "@/api/types";
import { seatName } from "./seats";

const on = (name: string, model: string) =>
  ({ name: `${name} (${model})`, persona_slug: name, agent: { name }, model: { model } }) as Entrant;

test.each([
  [on("Kim", "x"), on("Lee", "y"), ["Kim", "Lee"]],
  [on("Kim", "x"), on("Kim", "y"), ["x", "y"]],
  [on("Kim", "x"), on("Kim", "x"), ["Kim (A)", "Kim (B)"]],
])("personas on named models are called by what differs (%#)", (a, b, names) => {
  expect(SEATS.map((seat) => seatName({ players: { a, b } }, seat))).toEqual(names);
});
