import type { Schemas } from "@/api/client";

export type Preview = Schemas["ImportPreview"];
export type Mapping = Partial<Preview["mapping"]>;
export type MappingProps = { mapping: Mapping; preview: Preview; change: (changes: Mapping) => void };

export const SHAPES = {
  rounds: "One round, with both players’ moves",
  player_rounds: "One player’s move in a round, as in oTree",
  matches: "A whole match, with both players’ moves",
  player_matches: "One player’s moves in a match, as in Axelrod",
} as const;

const ROLES = {
  match: "Match",
  round: "Round",
  group: "Group",
  agent_a: "Player A",
  agent_b: "Player B",
  move_a: "Move of A",
  move_b: "Move of B",
  payoff_a: "Points of A",
  payoff_b: "Points of B",
  reasoning_a: "Reasoning of A",
  reasoning_b: "Reasoning of B",
  subject: "Subject in seat A",
  subject_b: "Subject in seat B",
  factors: "Factors",
} as const;

export type Role = keyof typeof ROLES;

/** The label of each role that a column can have in this shape. A player's own row has no seats. */
export function rolesIn(shape: Mapping["shape"]): Partial<Record<Role, string>> {
  const byPlayer = shape?.startsWith("player_");
  const applies = (role: string) =>
    role === "group"
      ? shape === "player_rounds"
      : role === "round"
        ? !shape?.endsWith("matches")
        : !(byPlayer && role.endsWith("_b"));
  return Object.fromEntries(
    Object.entries(ROLES)
      .filter(([role]) => applies(role))
      .map(([role, label]) => [role, byPlayer ? label.replace(/( of| in seat)? A$/, "") : label]),
  );
}

export const EXAMPLE = `match,round,agent_a,agent_b,move_a,move_b
1,1,dove,hawk,C,D
1,2,dove,hawk,D,D`;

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
