import { isActive } from "@/api/status";
import { type Match, SEATS, type Seat } from "@/api/types";
import type { Tally } from "./tally";

/** A seat's name, told apart from the other's in self-play. */
export function seatName({ players }: Match, seat: Seat): string {
  return players.a.name === players.b.name
    ? `${players[seat].name} (${seat.toUpperCase()})`
    : players[seat].name;
}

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

export const isBeingPlayedByHand = (match: Match) => humanSeat(match) !== undefined && isActive(match.status);

/** Whether a person may still move, now or after Resume, and so must not learn what is to come. */
export const isSecret = (match: Match) =>
  humanSeat(match) !== undefined && !["completed", "cancelled"].includes(match.status);
