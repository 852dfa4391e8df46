import { type GameInput, SEATS, type Seat } from "@/api/types";
import { PAYOFFS } from "./settings";

type Matrices = Pick<GameInput, "payoffs" | "payoffs_b">;

/** What a seat earns, from its own side. Any that B leaves out is A's, and any that A leaves out the standard. */
export function payoffsOf({ payoffs, payoffs_b }: Matrices, seat: Seat) {
  const own = seat === "b" ? payoffs_b : undefined;
  const points = PAYOFFS.map(({ name, standard }) => [name, own?.[name] ?? payoffs?.[name] ?? standard]);
  return Object.fromEntries(points) as Record<(typeof PAYOFFS)[number]["name"], number>;
}

/** A seat's points by outcome, its own move first. */
export function pointsOf(game: Matrices, seat: Seat) {
  const { reward, sucker, temptation, punishment } = payoffsOf(game, seat);
  return { CC: reward, CD: sucker, DC: temptation, DD: punishment };
}

/** Temptation, reward, punishment and sucker. */
export const listPayoffs = (game: Matrices, seat: Seat) => Object.values(payoffsOf(game, seat));

export const isSymmetric = (game: Matrices) =>
  listPayoffs(game, "a").join() === listPayoffs(game, "b").join();

export const isDilemma = (game: Matrices) =>
  SEATS.every((seat) => {
    const { temptation, reward, punishment, sucker } = payoffsOf(game, seat);
    return temptation > reward && reward > punishment && punishment > sucker;
  });

/** The same game, with each seat's payoffs given to the other. */
export const withSeatsSwapped = (game: GameInput): GameInput =>
  isSymmetric(game) ? game : { ...game, payoffs: payoffsOf(game, "b"), payoffs_b: payoffsOf(game, "a") };
