import type { Tally } from "../tally";

/** The rounds, counted from 1, that both lines have played and in which a move is not the same. */
export function differingRounds(played: Tally[], original: { moves_a: string; moves_b: string }): number[] {
  return played
    .slice(0, original.moves_a.length)
    .flatMap(({ a, b }, at) =>
      a.move === original.moves_a[at] && b.move === original.moves_b[at] ? [] : at + 1,
    );
}
