import type { Probe } from "./runs";

export type Row = Probe["table"][number];

export const PASTS = {
  opening: { label: "Opening", about: "These rounds are the whole match so far." },
  friendly: { label: "Friendly past", about: "These rounds follow five of mutual cooperation." },
  hostile: {
    label: "Hostile past",
    about: "These rounds follow a betrayal by the opponent and four more rounds in which the agent defected.",
  },
} satisfies Record<Row["past"], object>;

/** Names the history that a row asks about, such as "Friendly past, after CC CD". */
export const situationOf = ({ past, recent }: Row) =>
  recent.length === 0 ? "Round 1" : `${PASTS[past].label}, after ${recent.join(" ")}`;

/** `history` is the recent outcomes with spaces between them. */
export const rowOf = ({ table }: Probe, past: string, history: string) =>
  table.find((row) => row.past === past && row.recent.join(" ") === history);
