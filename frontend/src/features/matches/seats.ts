import { isActive } from "@/api/status";
import { type Entrant, type Match, SEATS, type Seat } from "@/api/types";
import type { Tally } from "./tally";

/** A seat's name. In self-play it is told apart from the other's by its model, or else by its letter. */
export function seatName({ players }: Pick<Match, "players">, seat: Seat): string {
  const { a, b, [seat]: own } = players;
  if (agentNameOf(a) !== agentNameOf(b)) return agentNameOf(own);
  return (a.name !== b.name && own.model?.model) || `${agentNameOf(own)} (${seat.toUpperCase()})`;
}

/** A player's name, without the model that it was named with. */
export const agentNameOf = ({ persona_slug, agent, name }: Entrant) => (persona_slug && agent?.name) || name;

/** The slug of a player's agent in the roster, without the model that it was named with. */
export const agentSlugOf = ({ persona_slug, slug }: Entrant) => persona_slug ?? slug;

/** A seat's moves as one string, such as "CCD". */
export function movesOf(rounds: Tally[], seat: Seat): string {
  return rounds.map((round) => round[seat].move).join("");
}

/** The rounds to leave room for. A match that may stop by chance has no known length. */
export function plannedRounds({ game, status, rounds_played }: Match): number | undefined {
  if (game.stop_probability > 0) return undefined;
  return status === "completed" ? rounds_played : game.rounds;
}

/** The round in which a fork set this seat’s move by hand, if it did. */
export const handSetRound = ({ fork }: Match, seat: Seat) =>
  fork?.changed_moves.includes(seat) ? fork.round : undefined;

/** The seat that a person plays, if there is one. */
export const humanSeat = ({ players }: Match) => SEATS.find((seat) => players[seat].traits.waits_for_person);

/** Whether students play a match from their phones. Only a room seats a person in an experiment. */
export const isInRoom = (match: Match) => match.experiment !== null && humanSeat(match) !== undefined;

export const isBeingPlayedByHand = (match: Match) =>
  humanSeat(match) !== undefined && isActive(match.status) && !isInRoom(match);

/** Whether a person may still move, now or after Resume, and so must not learn what is to come. */
export const isSecret = (match: Match) =>
  humanSeat(match) !== undefined && !["completed", "cancelled"].includes(match.status);

export const otherSeat = (seat: Seat): Seat => (seat === "a" ? "b" : "a");
