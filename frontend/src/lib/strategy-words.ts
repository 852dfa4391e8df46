/** The strategies that a student's play is compared with, for someone who has never heard of them. */
const STRATEGIES: Record<string, [name: string, rule: string]> = {
  ALLC: ["Always Cooperate", "It cooperates, whatever the partner does."],
  ALLD: ["Always Defect", "It defects, whatever the partner does."],
  TFT: ["Tit for Tat", "It cooperates first, then copies the partner’s last move."],
  GRIM: ["Grim", "It cooperates until the partner defects once, and never again."],
  GTFT: ["Generous Tit for Tat", "It copies the partner’s last move, but sometimes forgives."],
  WSLS: ["Win-Stay, Lose-Shift", "It repeats a move that paid well, and changes one that did not."],
  STFT: ["Suspicious Tit for Tat", "It defects first, then copies the partner’s last move."],
  TF2T: ["Tit for Two Tats", "It defects only after the partner has defected twice in a row."],
  RANDOM: ["Random", "It tosses a coin for every move."],
};

const NAMED_AT_MOST = 2;

/** Spells out an abbreviation such as TFT. Any other name stays as it is. */
export const plainName = (name: string) => STRATEGIES[name]?.[0] ?? name;

export const plainRule = (name: string) => STRATEGIES[name]?.[1];

/** Strategies that fit equally well, such as "Tit for Tat or Grim". */
export function nameNearest(nearest: string[]): string {
  const names = nearest.map(plainName);
  if (names.length <= NAMED_AT_MOST) return names.join(" or ");
  return `${names[0]} or ${names.length - 1} others`;
}
