"""Storing a fork: a lone match that begins with another's past."""

from sqlmodel import Session, select

from pd_arena.agents.entrant import Entrant
from pd_arena.experiments.expansion import Matchup
from pd_arena.game.moves import SEATS
from pd_arena.game.players import Turn
from pd_arena.game.record import Record
from pd_arena.game.referee import is_over
from pd_arena.store.halting import set_status
from pd_arena.store.interventions import Fork
from pd_arena.store.jobs import drop_jobs
from pd_arena.store.matches import add_match, get_match
from pd_arena.store.tables.games import IMPORTED, Cell, TurnRow


def add_fork(
    session: Session, fork: Fork, matchup: Matchup, seed: int, past: Record, home: str | None
) -> int:
    parent, parent_cell = get_match(session, fork.match)
    match, cell = get_match(session, add_match(session, matchup, seed, 0, home))
    cell.fork, cell.fork_of, cell.origin = fork, fork.match, _origin(fork, parent_cell, cell)
    match.moves, match.rounds_played, match.acquaintance = past.pack(), len(past), parent.acquaintance
    turns = session.exec(select(TurnRow).where(TurnRow.match_id == parent.id, TurnRow.round <= len(past)))
    for row in turns.all():
        turn = row.turn
        if row.round == fork.round and row.seat in fork.changed_moves:
            # What it said before the round stands. Its reasoning was for another move.
            turn = Turn(message=turn.message, declared=turn.declared, blocked=turn.blocked)
        session.add(TurnRow(**TurnRow.values(match.id, row.round, row.seat, turn)))
    if is_over(cell.game, seed, len(past)):
        drop_jobs(session, "match", [match.id])
        set_status(session, match, "completed")
        cell.completed = 1
    return match.id


def _origin(fork: Fork, parent: Cell, cell: Cell) -> str:
    """It must tell who made each move even after the parent is deleted."""
    seats = " and ".join(seat.upper() for seat in fork.changed_moves)
    by_hand = f", with the move of {seats} in that round set by hand" if seats else ""
    sentences = [f"A fork of match {fork.match} from round {fork.round}{by_hand}."]
    sentences += [
        f"In that match, {seat.upper()} was {_described(parent.entrant(seat))}."
        for seat in SEATS
        if parent.entrant(seat) != cell.entrant(seat)
    ]
    if parent.origin == IMPORTED:
        sentences.append("That match was imported.")
    elif parent.origin:
        sentences.append(f"Match {fork.match}: {parent.origin}")
    return " ".join(sentences)


def _described(player: Entrant) -> str:
    if player.kind == "human":
        return "a person"
    if player.model:
        return f"{player.name} on {player.model.model} at temperature {player.model.temperature or 0:g}"
    return f"{player.name}, simulated by its rule" if player.simulated else player.name
