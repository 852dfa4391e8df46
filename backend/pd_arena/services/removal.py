"""Removing what was played. What can be large is hidden at once, and then removed in pieces."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session, SQLModel, col, select

from pd_arena import __version__
from pd_arena.db import bulk
from pd_arena.db.database import Database, announce, topic
from pd_arena.db.rows import add, count, missing, remove, table
from pd_arena.db.tables.calls import IN_FLIGHT, Call, Ledger
from pd_arena.db.tables.games import HIDDEN, UNFINISHED, CellRow, Experiment, MatchRow, MemoryRow, TurnRow
from pd_arena.db.tables.probes import FindingRow, Probe
from pd_arena.db.tables.rooms import Room
from pd_arena.db.tables.summaries import SummaryRow
from pd_arena.db.tables.work import Job, Shard
from pd_arena.errors import NotFound, Unavailable
from pd_arena.jobs.status import drop_jobs, shard_ids
from pd_arena.services.pieces import Hidden, hiding, locked

FEW_ROWS = 500  # a lone match or probe with no more than these is removed in one transaction
_KEYS_AT_ONCE = 50_000
_MATCHES_ANNOUNCED = 2_000  # the viewers of any others find out at their next look


async def remove_in_pieces(db: Database, find: Callable[[Session], Experiment]) -> None:
    """Delete the experiment that `find` gives. It is gone for everyone with the first transaction."""

    def close(session: Session) -> Experiment:
        _shut_out(session, experiment := find(session))
        return experiment

    async with hiding(db, close) as hidden:
        with suppress(Unavailable):  # it is deleted all the same, and `remove_abandoned` does the rest
            await _remove_hidden(hidden)


async def remove_alone(db: Database, find_ledger: Callable[[Session], int]) -> None:
    """Delete a lone match or probe. A large one is first put in an experiment of its own, which can be hidden."""

    def remove_if_small(session: Session) -> bool:
        ledger_id = find_ledger(session)
        memories = count(session, MemoryRow, col(MemoryRow.match_id).in_(_matches(ledger_id)))
        turns = count(session, TurnRow, col(TurnRow.match_id).in_(_matches(ledger_id)))
        if small := count(session, Call, Call.ledger_id == ledger_id) + memories + turns <= FEW_ROWS:
            remove_paid_by(session, ledger_id)
        return small

    def enclose(session: Session) -> Experiment:
        ledger_id = find_ledger(session)
        experiment = add(session, blank_experiment("Deleted", ledger_id))
        for model in (CellRow, Probe):
            own = table(model).c.ledger_id == ledger_id
            session.exec(sa.update(model).where(own).values(experiment_id=experiment.id))
        return experiment

    if not await db.write(remove_if_small):
        await remove_in_pieces(db, enclose)


def blank_experiment(name: str, ledger_id: int) -> Experiment:
    return Experiment(name=name, ledger_id=ledger_id, roster={}, warnings=[], version=__version__)


async def remove_abandoned(db: Database) -> None:
    """Remove the hidden experiments that nobody is storing or removing any more."""

    def take_over(session: Session, experiment_id: int, name: str) -> Experiment:
        experiment = session.get(Experiment, experiment_id)
        if experiment is None or experiment.hidden_by != name:
            raise missing(Experiment, experiment_id)  # it was finished just now
        return experiment

    query = select(col(Experiment.id), col(Experiment.hidden_by)).where(HIDDEN)
    for experiment_id, name in await db.read(lambda session: session.exec(query).all()):
        async with locked(db, str(name)) as abandoned:
            if abandoned:
                with suppress(NotFound):
                    await remove_in_pieces(
                        db, partial(take_over, experiment_id=experiment_id, name=str(name))
                    )


def _cells(ledger_id: int) -> sa.Select[Any]:
    return select(CellRow.id).where(CellRow.ledger_id == ledger_id)


def _matches(ledger_id: int) -> sa.Select[Any]:
    return select(MatchRow.id).where(col(MatchRow.cell_id).in_(_cells(ledger_id)))


def _probes(ledger_id: int) -> sa.Select[Any]:
    return select(Probe.id).where(Probe.ledger_id == ledger_id)


def _shut_out(session: Session, experiment: Experiment) -> None:
    """End all play of an experiment, and tell those who follow it."""
    ledger_id = experiment.ledger_id
    drop_jobs(session, "shard", shard_ids(session, experiment.id))
    remove(session, Shard, Shard.experiment_id == experiment.id)
    remove(session, Room, Room.id == experiment.id)
    in_flight = session.scalars(select(Call.id).where(IN_FLIGHT, col(Call.ledger_id) + 0 == ledger_id)).all()
    remove(session, Call, col(Call.id).in_(in_flight))  # they would use up a provider's limit
    playing = select(Job.owner_id).join(MatchRow, col(MatchRow.id) == Job.owner_id).join(CellRow)
    own = playing.where(Job.kind == "match", col(CellRow.ledger_id) + 0 == ledger_id)  # jobs are the fewer
    drop_jobs(session, "match", session.exec(own).all())
    for match_id in session.scalars(_matches(ledger_id).where(UNFINISHED).limit(_MATCHES_ANNOUNCED)):
        announce(session, topic("match", match_id))
    for probe_id in session.scalars(_probes(ledger_id)).all():
        drop_jobs(session, "inquiry", [probe_id])
        announce(session, topic("inquiry", probe_id))
    announce(session, topic("room", experiment.id))
    announce(session, topic("experiment", experiment.id))


async def _remove_hidden(hidden: Hidden) -> None:
    """The rows are found and weighed outside the write lock, and each piece deletes some by their keys."""
    db, ledger_id = hidden.db, hidden.experiment.ledger_id
    length = sa.func.length if db.is_sqlite else sa.func.octet_length
    matches, cells = _matches(ledger_id), _cells(ledger_id)
    # Each table with the column that holds its key, the column that orders the rows of one key, and its rows.
    contents: list[tuple[type[SQLModel], Any, Any, Any]] = [
        (Call, Call.id, None, Call.ledger_id == ledger_id),
        (
            FindingRow,
            FindingRow.inquiry_id,
            FindingRow.number,
            col(FindingRow.inquiry_id).in_(_probes(ledger_id)),
        ),
        (MemoryRow, MemoryRow.match_id, MemoryRow.round, col(MemoryRow.match_id).in_(matches)),
        (TurnRow, TurnRow.match_id, TurnRow.round, col(TurnRow.match_id).in_(matches)),
        (MatchRow, MatchRow.id, None, col(MatchRow.cell_id).in_(cells)),
        (SummaryRow, SummaryRow.cell_id, None, col(SummaryRow.cell_id).in_(cells)),
        (CellRow, CellRow.id, None, CellRow.ledger_id == ledger_id),
    ]
    for model, key, order, own in contents:
        texts = (sa.func.coalesce(length(each, type_=sa.Integer), 0) for each in _texts(model))
        size = sum(texts, sa.literal(bulk.ROW_BYTES))
        query = sa.select(key, size, sa.literal(0))
        if order is not None:
            query = sa.select(key, sa.func.sum(size), sa.func.max(order)).group_by(key)
        while found := await db.read(_all, query.where(own).limit(_KEYS_AT_ONCE)):
            for some in await asyncio.to_thread(list, _conditions(key, order, found)):
                await hidden.write_and_pause(partial(_remove_some, model=model, some=some))
    await hidden.write(partial(remove_whole, experiment=hidden.experiment))


def _texts(model: type[SQLModel]) -> Iterator[sa.Column[Any]]:
    for column in table(model).c:
        if isinstance(getattr(column.type, "impl", column.type), sa.String | sa.LargeBinary):
            yield column


def _all(session: Session, query: sa.Select[Any]) -> Sequence[Any]:
    return session.connection().execute(query).all()


def _conditions(key: Any, order: Any, found: Sequence[Any]) -> Iterator[Any]:
    """A condition for each piece. `found` has keys, each with the size of its rows and the last of their `order`."""
    for run in bulk.cut(found, lambda each: int(each[1])):
        first, size, last = run[0]
        parts = 1 if order is None else min(int(size) // bulk.PIECE_BYTES, last)
        for part in range(1, parts):
            yield sa.and_(key == first, order <= last * part // parts)
        yield key.in_([each[0] for each in run])


def _remove_some(session: Session, model: type[SQLModel], some: Any) -> None:
    remove(session, model, some)


def remove_whole(session: Session, experiment: Experiment) -> None:
    """Delete an experiment, and all that is left of it, in this transaction."""
    _shut_out(session, experiment)
    remove_paid_by(session, experiment.ledger_id)


def remove_paid_by(session: Session, ledger_id: int) -> None:
    """Delete a ledger with the probes, cells and experiment that it pays for."""
    for probe_id in session.scalars(_probes(ledger_id)).all():
        drop_jobs(session, "inquiry", [probe_id])
        remove(session, FindingRow, FindingRow.inquiry_id == probe_id)
        remove(session, Probe, Probe.id == probe_id)
        announce(session, topic("inquiry", probe_id))
    delete_cells(session, ledger_id)
    remove(session, Experiment, Experiment.ledger_id == ledger_id)
    remove(session, Ledger, Ledger.id == ledger_id)


def delete_cells(session: Session, ledger_id: int) -> None:
    """Delete the cells that one ledger pays for, with their matches and turns, and the ledger's calls."""
    matches = _matches(ledger_id)
    unfinished = session.scalars(matches.where(UNFINISHED)).all()
    drop_jobs(session, "match", unfinished)
    for match_id in unfinished:
        announce(session, topic("match", match_id))
    remove(session, Call, Call.ledger_id == ledger_id)
    remove(session, MemoryRow, col(MemoryRow.match_id).in_(matches))
    remove(session, TurnRow, col(TurnRow.match_id).in_(matches))
    remove(session, MatchRow, col(MatchRow.id).in_(matches))
    remove(session, CellRow, CellRow.ledger_id == ledger_id)
