import type { Schemas } from "@/api/client";

export type Preview = Schemas["ImportPreview"];
export type Mapping = { [Field in keyof Preview["mapping"]]?: string | null };
export type MappingProps = { mapping: Mapping; preview: Preview; change: (changes: Mapping) => void };

export const ROLES = {
  match: "Match",
  round: "Round",
  agent_a: "Player A",
  agent_b: "Player B",
  move_a: "Move of A",
  move_b: "Move of B",
  subject: "Subject",
  factors: "Factors",
} as const;

export type Role = keyof typeof ROLES;

/** The columns that a mapping's value names. A heading may itself hold a comma. */
export function columnsIn(value: string | null | undefined, columns: string[]): string[] {
  if (!value) return [];
  return columns.includes(value) ? [value] : value.split(",").map((name) => name.trim());
}

/** Says what one symbol means. Of only two, the other is then the other move. */
export function assign(symbols: Preview["symbols"], chosen: string, move: string): Mapping {
  const opposite = move === "C" ? "D" : "C";
  const meaning = (each: Preview["symbols"][number]) =>
    each.symbol === chosen ? move : symbols.length === 2 ? opposite : each.move;
  const meant = (wanted: string) => symbols.flatMap((each) => (meaning(each) === wanted ? each.symbol : []));
  return { cooperate: meant("C").join(), defect: meant("D").join() };
}
