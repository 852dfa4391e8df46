/** Numbers as text. What is undefined shows as a dash, and an unknown price as "unknown": never as 0. */

type Maybe = number | null | undefined;

const NONE = "–";

/** Formats a number with at most `digits` decimals. */
export function number(value: Maybe, digits = 2): string {
  return value == null ? NONE : value.toLocaleString("en-US", { maximumFractionDigits: digits });
}

/** Formats a number with exactly `digits` decimals. */
export function fixed(value: Maybe, digits = 2): string {
  if (value == null) return NONE;
  return value.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

/** A share that is not quite none or all never reads as 0% or 100%. */
export function percent(share: Maybe, digits = 0): string {
  if (share == null) return NONE;
  const step = 10 ** -digits;
  const shown = Number((share * 100).toFixed(digits));
  if (shown === 0 && share > 1e-9) return `<${fixed(step, digits)}%`;
  if (shown === 100 && share < 1 - 1e-9) return `>${fixed(100 - step, digits)}%`;
  return `${fixed(shown, digits)}%`;
}

/** A difference, with its sign. One between shares is in percentage points. */
export function signed(value: Maybe, ofShares: boolean): string {
  if (value == null) return NONE;
  return `${value > 0 ? "+" : ""}${ofShares ? fixed(value * 100, 1) : fixed(value)}`.replace("-", "−");
}

export const pValue = (p: Maybe) => (p != null && p < 0.001 ? "< 0.001" : fixed(p, 3));

/** Formats a price, with two significant digits below ten cents. */
export function dollars(usd: Maybe): string {
  if (usd == null) return "unknown";
  if (usd > 0 && usd < 0.1) return `$${usd.toLocaleString("en-US", { maximumSignificantDigits: 2 })}`;
  return `$${fixed(usd)}`;
}

/** Joins a count to its noun: "1 call", "2 calls". */
export function plural(count: number, one: string, many = `${one}s`): string {
  return `${number(count)} ${count === 1 ? one : many}`;
}

/** Says how long ago something was, or its date after a day. */
export function ago(timestamp: string, now = Date.now()): string {
  const minutes = Math.floor((now - Date.parse(timestamp)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return new Date(timestamp).toLocaleDateString("en-GB", { dateStyle: "medium" });
}

/** `mutual_cooperation` as "Mutual cooperation". */
export function words(name: string): string {
  const spaced = name.replaceAll(/[_-]/g, " ");
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}

/** "10", or "8 to 10" where the counts differ. */
export function range(counts: number[]): string {
  if (counts.length === 0) return "0";
  const [least, most] = [counts.reduce((a, b) => Math.min(a, b)), counts.reduce((a, b) => Math.max(a, b))];
  return least === most ? number(least) : `${number(least)} to ${number(most)}`;
}

/** Such as "3 to 5 matches", or "1 match". */
export function matchRange(counts: number[]): string {
  const text = range(counts);
  return `${text} ${text === "1" ? "match" : "matches"}`;
}

/** Enough of a hash to tell two versions of some code apart. */
export const shortHash = (hash: string) => hash.slice(0, 12);

/** A text of at most `letters` that keeps both ends, where two long names are likeliest to differ. */
export function shorten(text: string, letters: number): string {
  const all = [...text];
  const head = Math.floor(letters / 2);
  return all.length > letters
    ? `${all.slice(0, head).join("")}…${all.slice(head + 1 - letters).join("")}`
    : text;
}
