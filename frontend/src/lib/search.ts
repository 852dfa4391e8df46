/** Readers for a URL's query, which anyone may have typed: what makes no sense is left out. */

export function text(value: unknown): string | undefined {
  return (typeof value === "string" && value !== "") || typeof value === "number" ? String(value) : undefined;
}

export function whole(value: unknown, least = 0): number | undefined {
  return typeof value === "number" && Number.isSafeInteger(value) && value >= least ? value : undefined;
}

export function oneOf<const T>(value: unknown, allowed: readonly T[]): T | undefined {
  return allowed.find((each) => each === value);
}

/** One whole number, or a list of them. */
export function wholes(value: unknown): number | number[] | undefined {
  if (!Array.isArray(value)) return whole(value);
  const found = value.flatMap((each) => whole(each) ?? []);
  return found.length > 0 ? found : undefined;
}
