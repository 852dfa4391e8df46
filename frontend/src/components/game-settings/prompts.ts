import { api, unwrap } from "@/api/client";
import type { AgentInput, GameInput, Opponent, Seat } from "@/api/types";
import { useLiveAnswer } from "@/hooks/use-live-answer";

export type History = { moves: string; opponent_moves: string };
export const SAMPLE_HISTORY: History = { moves: "CCD", opponent_moves: "CDC" };

export type Situation = {
  /** A slug, or an agent that is not saved. */
  agent: string | AgentInput;
  game?: GameInput;
  seat?: Seat;
  opponent?: Opponent;
};

/** For what a game says whoever plays it. */
export const ANY_PERSONA: AgentInput = {
  kind: "llm",
  name: "‹name›",
  role: "‹role›",
  goal: "‹goal›",
  backstory: "‹backstory›",
};

/** The prompts as the server would send them, while their settings are being typed. */
export function usePrompts(request: Situation & Partial<History>) {
  return useLiveAnswer("preview", request, ({ agent, ...body }) =>
    typeof agent === "string"
      ? unwrap(api.POST("/api/v1/agents/{slug}/prompt", { params: { path: { slug: agent } }, body }))
      : unwrap(api.POST("/api/v1/agents/preview", { body: { agent, ...body } })),
  );
}
