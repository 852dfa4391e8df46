import type { Match, Round, Seat } from "@/api/types";

/** What a match's own record tells of a round. Reasoning and noise are known only from the stream. */
export type Tally = Record<Seat, Pick<Round[Seat], "move" | "payoff" | "score">>;

type Payoffs = Match["game"]["payoffs"];

export function pointsOf({ reward, sucker, temptation, punishment }: Payoffs) {
  return { CC: reward, CD: sucker, DC: temptation, DD: punishment };
}

export function tallies(movesA: string, movesB: string, payoffs: Payoffs): Tally[] {
  const points = pointsOf(payoffs);
  function side(own: string, other: string) {
    let score = 0;
    return (index: number): Tally[Seat] => {
      const [move, met] = [own[index] === "C" ? "C" : "D", other[index] === "C" ? "C" : "D"] as const;
      const payoff = points[`${move}${met}`];
      score = Math.round((score + payoff) * 1e9) / 1e9; // as the server does, so that 0.1 + 0.2 is 0.3
      return { move, payoff, score };
    };
  }
  const [a, b] = [side(movesA, movesB), side(movesB, movesA)];
  return Array.from(movesA, (_, index) => ({ a: a(index), b: b(index) }));
}
