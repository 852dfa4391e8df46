/** All that the web app knows of a player by its kind. Pages ask for properties, and never test the kind. */
import { words } from "@/lib/format";
import { isOwn } from "./agents";
import type { Agent, OwnAgent } from "./types";

type Group = { title: string; about: string };

const OWN: Group = {
  title: "Own agents",
  about: "Python functions and remote servers, registered in this server’s settings.",
};

type Kind = {
  label: string;
  group?: Group;
  /** How its moves are made, where it has no rule to show. */
  workings?: string;
  /** It plays without being in the roster. */
  unlisted?: true;
};

/** A new kind needs no row here, unless it is to have a label or a roster group of its own. */
const KINDS: Record<string, Kind> = {
  llm: {
    label: "Persona",
    group: { title: "Personas", about: "A role, a goal and a backstory, played by a language model." },
  },
  policy: {
    label: "Policy",
    group: { title: "Policies", about: "Fixed rules that call no model and cost nothing." },
  },
  function: {
    label: "Python function",
    group: OWN,
    workings: "A function on this server is given the match so far, and returns each move.",
  },
  remote: {
    label: "Remote agent",
    group: OWN,
    workings: "Each round is posted to its own server, which answers with a move.",
  },
  axelrod: { label: "Axelrod strategy", unlisted: true },
  human: { label: "Person" },
  imported: { label: "Imported" },
};

const RANDOM: Group = {
  title: "Random(α)",
  about: "Opponents that cooperate with a set probability, for the cooperation curve.",
};
const OTHERS: Group = { title: "Other players", about: "Neither a persona nor a policy." };

/** What a page calls a player of this kind, such as "Persona". */
export const kindLabel = ({ kind }: { kind: string }) => KINDS[kind]?.label ?? words(kind);

export const workingsOf = ({ kind }: { kind: string }) => KINDS[kind]?.workings;

/** Whether the moves of a player in an experiment's results were read from a model's replies. */
export const hasReplies = ({ played_by }: { played_by: string }) => played_by === "model";

/** How this server has an own agent that played: as it was, as other code, or not at all. */
export function presenceOf(slug: string, played: OwnAgent, roster: Agent[]) {
  if (KINDS[played.kind]?.unlisted) return "present";
  const now = roster.find((agent) => agent.slug === slug);
  if (!isOwn(now) || now.kind !== played.kind) return "absent";
  return now.source_hash === played.source_hash ? "present" : "changed";
}

const groupOf = (agent: Agent) =>
  "alpha" in agent && agent.alpha !== null ? RANDOM : (KINDS[agent.kind]?.group ?? OTHERS);

/** Sorts agents into the groups under which they are listed, and leaves out the empty groups. */
export function groupAgents(agents: Agent[]) {
  const groups = new Set([...Object.values(KINDS).flatMap(({ group }) => group ?? []), RANDOM, OTHERS]);
  return [...groups]
    .map((group) => ({ ...group, agents: agents.filter((agent) => groupOf(agent) === group) }))
    .filter((group) => group.agents.length > 0);
}
