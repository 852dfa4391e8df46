import type { Schemas } from "@/api/client";
import type { GameInput } from "@/api/types";
import type { Budget } from "@/components/design/budget-fields";
import { type Llm, namedLlm } from "@/components/models/llm-input";

export type StageDraft = {
  form: Schemas["StagePublic"]["form"];
  /** Left out, it is the usual machine. */
  agent?: string;
  /** Of the class, in a mixed stage. */
  percent?: number;
};

export type RoomDraft = Budget & {
  name: string;
  stages: StageDraft[];
  game: GameInput;
  filler: string;
  seconds: number | null;
  /** Left out, personas are simulated unless the default model is ready. */
  simulate?: boolean;
  llm?: Llm;
};

export const USUAL_ROUNDS = 10;
export const USUAL_PERCENT = 50;
export const PEER: StageDraft = { form: "peer" };

export const FIRST_DRAFT: RoomDraft = {
  name: "",
  stages: [PEER, PEER],
  game: { rounds: USUAL_ROUNDS },
  filler: "tft",
  seconds: null,
};

/** A model is told only to earn points. That persona has no rule, so another is simulated in its place. */
export const agentOf = ({ agent }: StageDraft, simulate: boolean) =>
  agent ?? (simulate ? "tit-for-tat" : "strategy-free");

/** Every agent that a student can meet. */
export const slugsOf = ({ stages, filler }: RoomDraft, simulate: boolean) => [
  ...new Set([...stages.flatMap((stage) => (stage.form === "peer" ? [] : agentOf(stage, simulate))), filler]),
];

export function toRequest(draft: RoomDraft, simulate: boolean): Schemas["RoomRequest"] {
  const { name, stages, game, filler, seconds, llm, budget_usd, budget_calls } = draft;
  const schedule = stages.map((stage) => {
    const agent = agentOf(stage, simulate);
    if (stage.form === "mixed") return { mixed: agent, share: (stage.percent ?? USUAL_PERCENT) / 100 };
    return stage.form === "peer" ? "peer" : agent;
  });
  return {
    name: name.trim() || undefined,
    schedule,
    game,
    filler,
    seconds_per_round: seconds,
    simulate,
    llm: simulate ? undefined : namedLlm(llm),
    budget_usd,
    budget_calls,
  };
}
