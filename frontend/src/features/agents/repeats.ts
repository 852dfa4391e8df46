export type Repeat = { moves: string; times: number };

const LONGEST_CYCLE = 6;

/** Moves as the cycles that they repeat: "DCDCDCDD" is DC three times, then DD. */
export function repeatsOf(moves: string): Repeat[] {
  const found: Repeat[] = [];
  for (let at = 0; at < moves.length; ) {
    let best = { moves: moves.charAt(at), times: 1 };
    for (let length = 1; length <= LONGEST_CYCLE && at + length <= moves.length; length++) {
      const cycle = moves.slice(at, at + length);
      let times = 1;
      while (moves.startsWith(cycle, at + times * length)) times++;
      if (times >= 3 && times * length > best.times * best.moves.length) best = { moves: cycle, times };
    }
    at += best.times * best.moves.length;
    const last = found.at(-1);
    if (last?.times === 1 && best.times === 1) last.moves += best.moves;
    else found.push(best);
  }
  return found;
}
