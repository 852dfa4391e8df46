/** Browser storage may be blocked or full. It holds conveniences only, so the app goes on without it. */

type Area = "localStorage" | "sessionStorage";

/** Reads what `remember` stored, or null. */
export function recall(area: Area, key: string): string | null {
  try {
    return window[area].getItem(`pd-arena.${key}`);
  } catch {
    return null;
  }
}

/** Null forgets the key. */
export function remember(area: Area, key: string, value: string | null) {
  try {
    if (value === null) window[area].removeItem(`pd-arena.${key}`);
    else window[area].setItem(`pd-arena.${key}`, value);
  } catch {
    // See above.
  }
}
