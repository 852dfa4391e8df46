"""Moves from a person. While a match waits for one it has no job, and so holds no worker."""

from sqlmodel import Session

from pd_arena.errors import Conflict
from pd_arena.game.moves import Move
from pd_arena.store.halting import set_status, stop_matches
from pd_arena.store.interventions import OpenRound
from pd_arena.store.jobs import add_jobs, may_go_on
from pd_arena.store.matches import get_match, is_secret
from pd_arena.store.status import ACTIVE
from pd_arena.store.tables.work import Job


def take_move(session: Session, job: Job, asked: OpenRound) -> Move | None:
    """The person's move. If there is none yet, the match now waits and the job is to end."""
    if not may_go_on(session, job):
        return None
    match, cell = get_match(session, job.owner_id)
    if cell.open_round and cell.open_round.round == asked.round and cell.open_round.move:
        return cell.open_round.move
    cell.open_round = asked
    stop_matches(session, [match], "waiting", None)
    return None


def give_move(session: Session, match_id: int, round_number: int, move: Move) -> None:
    match, cell = get_match(session, match_id)
    seat = cell.human_seat
    if seat is None:
        raise Conflict(f"Nobody sits in match {match_id}. Start one with 'human' as agent_a or agent_b.")
    pending = cell.open_round
    if pending is None or pending.round != round_number:
        pending = OpenRound(round=round_number, seat=seat)
    given = match.record.chosen(seat)[round_number - 1 : round_number] or pending.move
    if given == move:
        return
    if given:
        raise Conflict(
            f"You already played {given} in round {round_number}, and a move cannot be taken back."
        )
    if match.status not in ACTIVE:
        mend = "Resume it first." if is_secret(match, cell) else "Start a rematch."
        raise Conflict(f"Match {match_id} is {match.status}, so it takes no move. {mend}")
    if round_number != (due := match.rounds_played + 1):
        moved = cell.open_round and cell.open_round.round == due and cell.open_round.move
        mend = "Your move is in, so wait for that round to end." if moved else "Send the move for that round."
        raise Conflict(f"The match is in round {due}. {mend}")
    cell.open_round = pending.model_copy(update={"move": move})
    if match.status == "waiting":
        set_status(session, match, "queued")
        add_jobs(session, "match", [match.id], urgent=True, home=None)
