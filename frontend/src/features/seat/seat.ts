import type { Schemas } from "@/api/client";

export type Seat = Schemas["SeatPublic"];
export type Guess = NonNullable<Seat["guess"]>;

export const MOVES = ["C", "D"] as const;
export type Move = (typeof MOVES)[number];

export const UNREACHABLE = "The room cannot be reached. Check your Wi-Fi, then try again.";

/** The game's own word for a move, if it has one. */
export const labelOf = ({ labels }: Seat, move: string) => labels?.[move === "C" ? 0 : 1];

// A new partner takes over in an open round, and the move in it is then asked for again.
const progressOf = (seat: Seat) =>
  [
    seat.status === "closed",
    seat.stage,
    seat.own.length,
    seat.new_partner_from ?? 0,
    seat.status !== "playing",
    seat.moved,
  ].map(Number);

/** Above 0 if play has gone further in `seat` than in `other`, and below 0 if less far. */
export function lead(seat: Seat, other: Seat): number {
  const others = progressOf(other);
  return (
    progressOf(seat)
      .map((step, at) => step - (others[at] ?? 0))
      .find(Boolean) ?? 0
  );
}
