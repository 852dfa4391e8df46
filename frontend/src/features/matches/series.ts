const MOST_POINTS = 500;

/** After each round, the share of C in the last `window` rounds, or in all so far while there are fewer. */
export function rollingCooperation(moves: string, window: number): number[] {
  let count = 0;
  return [...moves].map((move, index) => {
    count += Number(move === "C") - Number(moves[index - window] === "C");
    return count / Math.min(window, index + 1);
  });
}

/** Ten rounds, or more where a match is so long that ten would draw only a blur. */
export function rollingWindow(rounds: number): number {
  return Math.max(10, 10 * Math.round(rounds / 500));
}

/** [round, value] pairs: no more than a chart can show, and always the first and the last. */
export function plotted(values: number[]): [number, number][] {
  const stride = Math.ceil(values.length / MOST_POINTS);
  return values
    .map((value, index): [number, number] => [index + 1, value])
    .filter((_, index) => index % stride === 0 || index === values.length - 1);
}
