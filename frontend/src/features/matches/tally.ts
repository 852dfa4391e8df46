import type { Match, Round, Seat } from "@/api/types";

/** A round's moves, with its points where the server has sent them. */
export type Tally = Record<Seat, Pick<Round[Seat], "move"> & Partial<Pick<Round[Seat], "payoff" | "score">>>;

type Recorded = Pick<Match, "moves_a" | "moves_b" | "score_a" | "score_b">;

/** Every round of a match: those that were `streamed`, then the rest, of which only the last has a score. */
export function tallies({ moves_a, moves_b, score_a, score_b }: Recorded, streamed: Tally[]): Tally[] {
  const side = (moves: string, total: number, index: number): Tally[Seat] => ({
    move: moves[index] === "C" ? "C" : "D",
    score: index === moves.length - 1 ? total : undefined,
  });
  return Array.from(
    moves_a,
    (_, index) => streamed[index] ?? { a: side(moves_a, score_a, index), b: side(moves_b, score_b, index) },
  );
}

/** A seat's total after a round: 0 before the first, and undefined until the server has sent it. */
export const scoreAfter = (round: Tally | undefined, seat: Seat) => (round ? round[seat].score : 0);
