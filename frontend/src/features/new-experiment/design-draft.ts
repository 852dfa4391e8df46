import type { Design } from "@/api/types";
import { filledLevels } from "@/components/design/level-list";
import { namedLlm } from "@/components/models/llm-input";

export type Pairing = "opponents" | "round-robin" | "pairs";
export type Side = "agents" | "opponents";

/** A design as the form holds it: with the lists of every kind of pairing, so that switching loses nothing. */
export type DesignDraft = Omit<Design, Side | "pairs"> &
  Record<Side, string[]> & { pairing: Pairing; pairs: string[][] };

export type DesignDraftProps = { draft: DesignDraft; change: (changes: Partial<DesignDraft>) => void };

/** Opens a design as a draft. */
export function designDraftOf(design: Design): DesignDraft {
  return {
    ...design,
    pairing: design.pairs ? "pairs" : design.opponents ? "opponents" : "round-robin",
    agents: design.agents ?? [],
    opponents: design.opponents ?? [],
    pairs: design.pairs ?? [],
  };
}

/** The slugs of all who play under the chosen pairing, each once. */
export function playersOf({ pairing, agents, opponents, pairs }: DesignDraft): string[] {
  const listed = { opponents: [...agents, ...opponents], "round-robin": agents, pairs: pairs.flat() };
  return [...new Set(listed[pairing])];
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
  const factors = Object.entries(rest.factors ?? {}).map(([factor, levels]) => [
    factor,
    filledLevels(levels),
  ]);
  const design = {
    name: name?.trim() || undefined,
    description: description?.trim() || undefined,
    ...players,
    ...rest,
    llm: namedLlm(rest.llm),
    // A factor that is still being filled in varies nothing yet.
    factors: Object.fromEntries(factors.filter(([, levels]) => levels?.length)),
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
