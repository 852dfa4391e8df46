"""Following a match, an experiment or a probe as it is played.

A viewer pulls from its own cursor and nothing is queued for it, so one that never reads holds one page and
delays nobody. Viewers of the same match share one reader of the database.
"""

import asyncio
import json
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from typing import Any

from pd_arena.db.database import Database, topic
from pd_arena.errors import NotFound
from pd_arena.game.rules import MAX_ROUNDS
from pd_arena.probes.questions import Kind
from pd_arena.schema import ACTIVE, ENDED, Reason, Status
from pd_arena.services.context import Context
from pd_arena.views.experiments import ExperimentPublic, show_experiment
from pd_arena.views.probes import InquiryProgress, find_probe
from pd_arena.views.rounds import Round, RoundsRead, read_rounds

PAGE = 100
PROGRESS_SECONDS = 0.05

_DELETED = json.dumps({"type": "end", "status": "cancelled", "deleted": True})


def _round_message(played: Round) -> str:
    return '{"type":"round",' + played.model_dump_json()[1:]


def _status_message(kind: str, status: Status, error: Reason | None) -> str:
    return json.dumps({"type": kind, "status": status, "error": error and error.model_dump()})


class _Channel:
    """The latest rounds of one match."""

    def __init__(self, db: Database, match_id: int) -> None:
        self.viewers = 0
        self.latest: RoundsRead | None = None  # None also once the match is deleted
        self.messages: dict[int, str] = {}
        self.changed = asyncio.Event()
        self.reader = asyncio.create_task(self._read(db, match_id))

    async def _read(self, db: Database, match_id: int) -> None:
        with db.feed.subscribe(topic("match", match_id)) as news:
            while True:
                after = self.latest.rounds_played if self.latest else MAX_ROUNDS
                try:
                    self.latest = await db.read(read_rounds, match_id, after, PAGE, wait=True)
                    self.messages |= {played.number: _round_message(played) for played in self.latest.rounds}
                except NotFound:
                    self.latest = None
                while len(self.messages) > PAGE:
                    del self.messages[next(iter(self.messages))]
                self.changed.set()
                self.changed = asyncio.Event()
                await news.changed()


class MatchStreams:
    """The matches that a process's viewers follow."""

    @classmethod
    def of(cls, ctx: Context) -> "MatchStreams":
        return cls(ctx.db)

    def __init__(self, db: Database) -> None:
        self._db = db
        self._channels: dict[int, _Channel] = {}

    @contextmanager
    def _channel_of(self, match_id: int) -> Iterator[_Channel]:
        if match_id not in self._channels:
            self._channels[match_id] = _Channel(self._db, match_id)
        channel = self._channels[match_id]
        channel.viewers += 1
        try:
            yield channel
        finally:
            channel.viewers -= 1
            if not channel.viewers:
                self._channels.pop(match_id).reader.cancel()

    async def follow(self, match_id: int, after: int, *, stay: bool = False) -> AsyncGenerator[str]:
        """Every round after `after`, once and in order. Raises NotFound if there never was such a match.

        With `stay`, a failure or a cancellation does not end the stream, since the match may be resumed.
        """
        told: tuple[Status, Reason | None] | None = None
        ends = ("completed",) if stay else ENDED
        with self._channel_of(match_id) as channel:
            state: RoundsRead | None = None
            while True:
                changed = channel.changed
                # The channel can lag a resume, so only the database's own word ends a stream.
                if (
                    state
                    and state.status not in ends
                    and (state.rounds_played <= after or after + 1 in channel.messages)
                ):
                    messages = _run_from(channel.messages, after + 1)
                else:
                    try:
                        state = await self._db.read(read_rounds, match_id, after, PAGE, wait=True)
                    except NotFound:
                        if told is None:
                            raise
                        yield _DELETED
                        return
                    messages = [_round_message(played) for played in state.rounds]
                for message in messages:
                    yield message
                after += len(messages)
                if after < state.rounds_played:
                    continue
                waits_anew = messages and state.status == "waiting"  # for the next round
                if told != (told := (state.status, state.error)) or waits_anew:
                    yield _status_message("status", *told)
                if state.status in ends:
                    yield _status_message("end", state.status, state.error)
                    return
                await changed.wait()
                state = channel.latest


def _run_from(messages: dict[int, str], number: int) -> list[str]:
    run: list[str] = []
    while number + len(run) in messages:
        run.append(messages[number + len(run)])
    return run


def stream_experiment(ctx: Context, experiment_id: int, *, stay: bool = False) -> AsyncGenerator[str]:
    return follow_experiment(ctx.db, experiment_id, stay=stay)


async def follow_experiment(db: Database, experiment_id: int, *, stay: bool = False) -> AsyncGenerator[str]:
    """An experiment's progress. With `stay`, only its deletion ends the stream, since it may be resumed."""
    told: dict[str, Any] = {}
    status: tuple[Status, Reason | None] | None = None
    with db.feed.subscribe(topic("experiment", experiment_id)) as news:
        while True:
            try:
                shown = await db.read(show_experiment, experiment_id, wait=True)
            except NotFound:
                if not told:
                    raise
                yield _DELETED
                return
            state = shown.model_dump(include={"status", "progress", "usage"})
            if state != told:
                yield json.dumps({"type": "progress", **state})
            if status != (status := (shown.status, shown.error)):
                yield _status_message("status", *status)
            if shown.status in ENDED and not stay:
                yield _status_message("end", shown.status, shown.error)
                return
            told = state
            await asyncio.sleep(PROGRESS_SECONDS)
            await news.changed()


async def watch_experiment(ctx: Context, experiment_id: int) -> AsyncGenerator[ExperimentPublic]:
    """An experiment as it stands, at once and after each change, and at least every few seconds."""
    with ctx.db.feed.subscribe(topic("experiment", experiment_id)) as news:
        while True:
            yield await ctx.db.read(show_experiment, experiment_id, wait=True)
            await asyncio.sleep(PROGRESS_SECONDS)
            await news.changed()


async def watch_match(ctx: Context, match_id: int) -> AsyncGenerator[int]:
    """A match's number of rounds after each change, for as long as it is under way."""
    with ctx.db.feed.subscribe(topic("match", match_id)) as news:
        while (state := await ctx.db.read(read_rounds, match_id, MAX_ROUNDS, 0, wait=True)).status in ACTIVE:
            yield state.rounds_played
            await news.changed()


async def follow_probe(ctx: Context, kind: Kind, probe_id: int) -> AsyncGenerator[InquiryProgress]:
    """A probe's progress after each change, for as long as it is under way."""
    with ctx.db.feed.subscribe(topic("inquiry", probe_id)) as news:
        while (probe := await ctx.db.read(find_probe, kind, probe_id)).status in ACTIVE:
            yield InquiryProgress(total=probe.total, completed=probe.answered)
            await news.changed()
