import { conditionKey, type Slice } from "../slice";

type Standings = Slice["standings"];

/** The chosen standings with the ranks to show, and whether those compare conditions and not agents. */
export function ranked({ standings, agent, results }: Slice) {
  const studied = results.players.filter(({ opponent_only }) => !opponent_only);
  const alone = studied.length === 1 && standings.every((each) => each.agent === studied[0]?.slug);
  if (alone && standings.length > 1) return { rows: byPayoff(standings), ofConditions: true };
  // Ranks count opponents too, so they would have gaps where those are not shown.
  return { rows: agent && !alone ? standings : withoutGaps(standings), ofConditions: false };
}

function byPayoff(standings: Standings): Standings {
  const payoffOf = ({ metrics }: Standings[number]) => metrics.payoff?.mean ?? -Number.MAX_VALUE;
  const sorted = standings.toSorted((a, b) => payoffOf(b) - payoffOf(a));
  const payoffs = sorted.map(payoffOf);
  return sorted.map((each) => ({ ...each, rank: each.rank && payoffs.indexOf(payoffOf(each)) + 1 }));
}

/** Ranks among these rows alone, which come in order within each condition. Ties share a rank. */
function withoutGaps(standings: Standings) {
  const leagues = new Map<string, number[]>();
  return standings.map((standing) => {
    if (standing.rank === null) return standing;
    const league = [...(leagues.get(conditionKey(standing.factors)) ?? []), standing.rank];
    leagues.set(conditionKey(standing.factors), league);
    return { ...standing, rank: league.indexOf(standing.rank) + 1 };
  });
}
