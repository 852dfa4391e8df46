"""Large writes, committed in pieces while their experiment is hidden, so that other writes go in between.

Whoever hides an experiment holds a lock, and names it in the row. A free lock tells that the work was abandoned.
"""

import asyncio
import secrets
import time
from array import array
from collections.abc import AsyncIterator, Callable, Generator, Iterable, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlmodel import Session, col

from pd_arena.db.bulk import Rows, insert_rows
from pd_arena.db.database import Database
from pd_arena.db.locks import try_lock
from pd_arena.db.tables.games import Experiment
from pd_arena.errors import Unavailable

T = TypeVar("T")

Piece = Callable[[Session], Any]
# What lies between two yields runs outside the write lock. Each yield gives back what its piece returned.
Pieces = Generator[Piece, Any, T]

_LONGEST_PAUSE = 0.1  # between two of SQLite's tries for its lock


def inserting(pieces: Iterable[Rows], **alike: int) -> Pieces[Sequence[int]]:
    """Insert rows piece by piece, and give their ids."""
    ids = array("q")
    for rows in pieces:
        ids.extend((yield partial(insert_rows, rows=rows, alike=alike)))
    return ids


def _next(pieces: Pieces[Any], result: Any) -> Piece | None:
    with suppress(StopIteration):
        return pieces.send(result)
    return None


def write_at_once(session: Session, pieces: Pieces[Any]) -> None:
    """Run all the pieces of a large write in one transaction."""
    result = None
    while piece := _next(pieces, result):
        result = piece(session)


@asynccontextmanager
async def locked(db: Database, name: str) -> AsyncIterator[bool]:
    """Try for a lock that lasts as long as the block, and say whether it was free."""
    with ExitStack() as stack:
        yield await asyncio.to_thread(stack.enter_context, try_lock(db, name))


@dataclass(frozen=True, slots=True)
class Hidden:
    """An experiment that is hidden by a lock of this process."""

    db: Database
    experiment: Experiment

    async def write(self, piece: Callable[[Session], T]) -> T:
        """Commit one piece, unless another process has taken the experiment over."""

        def fenced(session: Session) -> T:
            holder = sa.select(col(Experiment.hidden_by)).where(col(Experiment.id) == self.experiment.id)
            if session.connection().scalar(holder) != self.experiment.hidden_by:
                raise Unavailable(
                    "The connection to the database was lost, so nothing was stored. Try again."
                )
            return piece(session)

        return await self.db.write(fenced)

    async def write_and_pause(self, piece: Callable[[Session], T]) -> T:
        started = time.monotonic()
        result = await self.write(piece)
        if self.db.is_sqlite:  # other processes do not queue for its lock, but sleep and try again
            await asyncio.sleep(min((time.monotonic() - started) / 2, _LONGEST_PAUSE))
        return result

    async def write_all(self, pieces: Pieces[Any]) -> None:
        result = None
        while piece := await asyncio.to_thread(_next, pieces, result):
            result = await self.write_and_pause(piece)

    def show(self, session: Session) -> int:
        """Make it appear with this transaction, and give its id."""
        session.get_one(Experiment, self.experiment.id).hidden_by = None
        return self.experiment.id


@asynccontextmanager
async def hiding(db: Database, find: Callable[[Session], Experiment]) -> AsyncIterator[Hidden]:
    """Hide the experiment that `find` adds or looks up, in the same transaction.

    If it is neither shown nor removed when the block ends, `remove_abandoned` removes it later.
    """
    name = f"hidden-{secrets.token_hex(12)}"

    def hide(session: Session) -> Experiment:
        experiment = find(session)
        experiment.hidden_by = name
        return experiment

    async with locked(db, name):
        yield Hidden(db, await db.write(hide))
