import { expect, test } from "vitest";
import { lead, type Seat } from "./seat";

test("a seat's states are ordered as they happen", () => {
  const steps: Partial<Seat>[] = [
    { status: "lobby", stage: 0, own: "", moved: false, new_partner_from: null },
    { status: "playing", stage: 1 },
    { moved: true },
    { own: "C", moved: false },
    { moved: true },
    { new_partner_from: 2, moved: false },
    { moved: true },
    { status: "between", moved: false },
    { status: "playing", stage: 2, own: "", new_partner_from: null },
    { status: "closed" },
  ];
  const states = steps.map((_, at): Seat => Object.assign({}, ...steps.slice(0, at + 1)));
  for (const [at, seat] of states.entries()) {
    expect(states.map((other) => Math.sign(lead(seat, other)))).toEqual(
      states.map((_, otherAt) => Math.sign(at - otherAt)),
    );
  }
});
