import { recall, remember } from "./storage";

/** How far this tab has watched a match. */
export type Place = { round: number; playing: boolean };

// With the time, because another database on the same address uses the same ids.
type Watched = { id: number; created_at: string };
const keyOf = (match: Watched) => `place.${match.id}.${match.created_at}`;

/** Remembers, for this tab, how far a match has been watched. */
export function keepPlace(match: Watched, place: Place) {
  remember("sessionStorage", keyOf(match), JSON.stringify(place));
}

/** How far this tab has watched a match, if it has. */
export function keptPlace(match: Watched): Place | null {
  return JSON.parse(recall("sessionStorage", keyOf(match)) ?? "null");
}
