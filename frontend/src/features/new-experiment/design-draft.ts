import { type Design, SEATS } from "@/api/types";
import { namedLlm } from "@/components/models/llm-input";
import { type FactorDrafts, factorDraftsOf, toFactors } from "./factor-drafts";

export type Pairing = "opponents" | "round-robin" | "pairs";
export type Side = "agents" | "opponents";

/** A design as the form holds it: with the lists of every kind of pairing, so that switching loses nothing. */
export type DesignDraft = Omit<Design, Side | "pairs" | "factors"> &
  Record<Side, string[]> & { pairing: Pairing; pairs: string[][]; factors: FactorDrafts };

export type DesignDraftProps = { draft: DesignDraft; change: (changes: Partial<DesignDraft>) => void };

/** Opens a design as a draft. */
export function designDraftOf(design: Design): DesignDraft {
  return {
    ...design,
    pairing: design.pairs ? "pairs" : design.opponents ? "opponents" : "round-robin",
    agents: design.agents ?? [],
    opponents: design.opponents ?? [],
    pairs: design.pairs ?? [],
    factors: factorDraftsOf(design.factors),
  };
}

/** The slugs of all who play under the chosen pairing, each once. */
export function playersOf({ pairing, agents, opponents, pairs }: DesignDraft): string[] {
  const listed = { opponents: [...agents, ...opponents], "round-robin": agents, pairs: pairs.flat() };
  return [...new Set(listed[pairing])];
}

/** The seats that a player has, each with one opponent that it meets there. */
export function seatingsOf({ pairing, agents, opponents, pairs }: DesignDraft, slug: string) {
  const [rows, columns] = [agents, pairing === "opponents" ? opponents : agents];
  const met =
    pairing === "pairs"
      ? { a: pairs.find(([a]) => a === slug)?.[1], b: pairs.find(([, b]) => b === slug)?.[0] }
      : { a: rows.includes(slug) ? columns[0] : undefined, b: columns.includes(slug) ? rows[0] : undefined };
  return SEATS.flatMap((seat) => (met[seat] === undefined ? [] : { seat, opponent: met[seat] }));
}

export function countPairings({ pairing, agents, opponents, pairs }: DesignDraft): number {
  const { length } = agents;
  const counts = { opponents: length * opponents.length, "round-robin": (length * (length + 1)) / 2 };
  return pairing === "pairs" ? pairs.length : counts[pairing];
}

/** Fields that the form does not show pass through, so a copy loses none. */
export function toDesign({
  pairing,
  name,
  description,
  agents,
  opponents,
  pairs,
  ...rest
}: DesignDraft): Design {
  const players = { opponents: { agents, opponents }, "round-robin": { agents }, pairs: { pairs } }[pairing];
  const design = {
    name: name?.trim() || undefined,
    description: description?.trim() || undefined,
    ...players,
    ...rest,
    llm: namedLlm(rest.llm),
    factors: toFactors(rest.factors),
  };
  const isSet = (value: unknown) => value != null && JSON.stringify(value) !== "{}";
  return Object.fromEntries(Object.entries(design).filter(([, value]) => isSet(value)));
}

/** The list with the slug in it once: before another, or else last. */
export function place(list: string[], slug: string, before?: string): string[] {
  if (slug === before) return list;
  const others = list.filter((each) => each !== slug);
  const at = before === undefined ? -1 : others.indexOf(before);
  return others.toSpliced(at < 0 ? others.length : at, 0, slug);
}
