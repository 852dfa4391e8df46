"""Own agents' memories, which are saved with the rounds so that a match can be resumed or forked."""

from sqlmodel import Session, col, select

from pd_arena.db.tables.games import MemoryRow
from pd_arena.game.moves import Seat
from pd_arena.game.own_players import NO_MEMORY, Memory


def read_memory(session: Session, match_id: int, seat: Seat, rounds_played: int) -> Memory:
    """A seat's memory as it was last saved. In a fork it may be of fewer rounds than were played."""
    query = select(MemoryRow).where(MemoryRow.match_id == match_id, MemoryRow.seat == seat)
    rounds = rounds_played
    while rounds and (row := session.exec(query.order_by(col(MemoryRow.round).desc()).limit(1)).first()):
        if row.value is not None:
            return Memory(row.value, rounds)
        rounds, query = row.since, query.where(MemoryRow.round < row.round)
    return Memory(NO_MEMORY, rounds)


def copy_memories(session: Session, parent_id: int, fork_id: int, seat: Seat, rounds: int) -> None:
    """Give a fork a seat's memory as it was after `rounds`.

    A quick agent is saved only now and then. For the rounds since, a row without a value has it asked again.
    """
    query = select(MemoryRow).where(
        MemoryRow.match_id == parent_id, MemoryRow.seat == seat, MemoryRow.since < rounds
    )
    for row in session.exec(query).all():
        value = row.value if row.round <= rounds else None
        session.add(
            MemoryRow(match_id=fork_id, seat=seat, round=min(row.round, rounds), since=row.since, value=value)
        )
