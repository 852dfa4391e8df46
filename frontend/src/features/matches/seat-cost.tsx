import { asOpponent } from "@/api/agents";
import type { Agent, AgentInput, Entrant, Match, ModelChoice } from "@/api/types";
import { costLine } from "@/components/design/estimate-facts";
import { useEstimate } from "@/hooks/use-estimate";

export type PaidSeat = {
  name: string;
  /** A slug of the roster, or the definition that a match has kept. */
  agent: string | AgentInput;
  model: ModelChoice;
};

const OPPONENT = { name: "Opponent", kind: "policy", policy: "ALLC" } as const;

type Props = PaidSeat & {
  game: Match["game"];
  /** The game's templates may read its name and variables. */
  opponent: Agent | Entrant["agent"] | undefined;
};

/** Names a seat's model, and prices its part in a game. */
export function SeatCost({ name, agent, model, game, opponent }: Props) {
  const kept = typeof agent !== "string";
  const estimate = useEstimate({
    pairs: [[kept ? "as-it-played" : agent, "any-opponent"]],
    definitions: {
      "any-opponent": { ...OPPONENT, ...(opponent && asOpponent(opponent)) },
      ...(kept && { "as-it-played": agent }),
    },
    replicates: 1,
    game,
    llm: model,
  });
  return (
    <p className="wrap-anywhere text-muted">
      {name} on <span className="font-medium text-ink">{model.model}</span>:{" "}
      {costLine(estimate, ".") ?? "price unknown."}
    </p>
  );
}
