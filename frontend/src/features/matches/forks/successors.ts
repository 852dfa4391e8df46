import { hasPersona, ownModel } from "@/api/agents";
import type { Agent, Entrant } from "@/api/types";
import type { PaidSeat } from "../seat-cost";

type Changes = {
  /** The agent that takes the seat over. */
  taker?: Agent;
  /** The seat's own agent as the roster has it, where that is to play. */
  edited?: Agent;
  /** The model that was named for the fork. */
  llm?: string;
};

/** The persona that holds a seat in a fork, with the model that the server will give it. */
export function personaAfter(
  was: Entrant,
  { taker, edited, llm }: Changes,
  defaultLlm: string,
): PaidSeat | null {
  const newcomer = taker ?? edited;
  const agent = newcomer ?? was.agent;
  if (!hasPersona(agent)) return null;
  const before = hasPersona(was.agent) ? was.agent.llm : null;
  const remodelled = !taker && !was.persona_slug && JSON.stringify(agent.llm) !== JSON.stringify(before);
  const kept = remodelled ? null : was.model;
  return {
    name: agent.name,
    agent: newcomer?.slug ?? agent,
    model: llm ? { model: llm } : (kept ?? { model: ownModel(agent) ?? defaultLlm }),
  };
}
