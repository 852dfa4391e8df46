import type { Machine } from "@/api/types";

export const OUTCOMES = ["CC", "CD", "DC", "DD"] as const;

export type Edge = { from: number; to: number; label: string };

const SHORT_LABELS: Record<string, string> = { "CC DC": "C", "CD DD": "D", "CC CD DC DD": "any" };

/** One arrow for each pair of states, labelled by the opponent's move alone where that is all that counts. */
export function edgesOf(machine: Machine): Edge[] {
  return machine.states.flatMap((state, from) =>
    [...new Set(state.next)].map((to) => {
      const outcomes = OUTCOMES.filter((_, index) => state.next[index] === to).join(" ");
      return { from, to, label: SHORT_LABELS[outcomes] ?? outcomes };
    }),
  );
}
