/** Readers for a URL's query, which anyone may have typed: what makes no sense is left out. */

const MOST_PAGES = 10_000_000;

/** Reads a search parameter as text that is not empty. */
export function text(value: unknown): string | undefined {
  return (typeof value === "string" && value !== "") || typeof value === "number" ? String(value) : undefined;
}

/** Reads a search parameter as a whole number of `least` or more. */
export function whole(value: unknown, least = 0): number | undefined {
  return typeof value === "number" && Number.isSafeInteger(value) && value >= least ? value : undefined;
}

/** A page of a list. One too large to ask the server for is past the end like any other. */
export function pageNumber(value: unknown): number | undefined {
  return typeof value === "number" ? whole(Math.min(value, MOST_PAGES), 1) : undefined;
}

export const isId = (value: string) => /^\d+$/.test(value) && whole(Number(value), 1) !== undefined;

/** Reads a search parameter as one of the allowed values. */
export function oneOf<const T>(value: unknown, allowed: readonly T[]): T | undefined {
  return allowed.find((each) => each === value);
}

/** One whole number, or a list of them. */
export function wholes(value: unknown): number | number[] | undefined {
  if (!Array.isArray(value)) return whole(value);
  const found = value.flatMap((each) => whole(each) ?? []);
  return found.length > 0 ? found : undefined;
}
