"""Following a match or an experiment, as JSON messages.

A viewer pulls from its own cursor and nothing is queued for it, so one that never reads holds one page and
delays nobody. Viewers of the same match share one reader of the database.
"""

import asyncio
import json
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from pd_arena.errors import NotFound
from pd_arena.game.rules import MAX_ROUNDS
from pd_arena.store.database import Database, patiently
from pd_arena.store.feed import topic
from pd_arena.store.status import ENDED, Reason, Status
from pd_arena.store.views.experiments import show_experiment
from pd_arena.store.views.rounds import Round, Stretch, read_rounds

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
        self.latest: Stretch | None = None  # None also once the match is deleted
        self.messages: dict[int, str] = {}
        self.changed = asyncio.Event()
        self.reader = asyncio.create_task(self._read(db, match_id))

    async def _read(self, db: Database, match_id: int) -> None:
        with db.feed.subscribe(topic("match", match_id)) as news:
            while True:
                after = self.latest.rounds_played if self.latest else MAX_ROUNDS
                try:
                    self.latest = await patiently(partial(db.read, read_rounds, match_id, after, PAGE))
                    self.messages |= {played.number: _round_message(played) for played in self.latest.rounds}
                except NotFound:
                    self.latest = None
                while len(self.messages) > PAGE:
                    del self.messages[next(iter(self.messages))]
                self.changed.set()
                self.changed = asyncio.Event()
                await news.changed()


class MatchStreams:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._channels: dict[int, _Channel] = {}

    @contextmanager
    def _tuned_to(self, match_id: int) -> Iterator[_Channel]:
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

    async def follow(self, match_id: int, after: int) -> AsyncGenerator[str]:
        """Every round after `after`, once and in order. Raises NotFound if there never was such a match."""
        told: Status | None = None
        with self._tuned_to(match_id) as channel:
            state: Stretch | None = None
            while True:
                changed = channel.changed
                # The channel can lag a resume, so only the database's own word ends a stream.
                if (
                    state
                    and state.status not in ENDED
                    and (state.rounds_played <= after or after + 1 in channel.messages)
                ):
                    messages = _run_from(channel.messages, after + 1)
                else:
                    try:
                        state = await patiently(partial(self._db.read, read_rounds, match_id, after, PAGE))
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
                waits_anew = messages and told == "waiting"  # for the next round
                if state.status != told or waits_anew:
                    yield _status_message("status", told := state.status, state.error)
                if state.status in ENDED:
                    yield _status_message("end", state.status, state.error)
                    return
                await changed.wait()
                state = channel.latest


def _run_from(messages: dict[int, str], number: int) -> list[str]:
    run: list[str] = []
    while number + len(run) in messages:
        run.append(messages[number + len(run)])
    return run


async def follow_experiment(db: Database, experiment_id: int) -> AsyncGenerator[str]:
    told: dict[str, Any] = {}
    with db.feed.subscribe(topic("experiment", experiment_id)) as news:
        while True:
            try:
                shown = await patiently(partial(db.read, show_experiment, experiment_id))
            except NotFound:
                if not told:
                    raise
                yield _DELETED
                return
            state = shown.model_dump(include={"status", "progress", "usage"})
            if state != told:
                yield json.dumps({"type": "progress", **state})
            if shown.status != told.get("status"):
                yield _status_message("status", shown.status, shown.error)
            if shown.status in ENDED:
                yield _status_message("end", shown.status, shown.error)
                return
            told = state
            await asyncio.sleep(PROGRESS_SECONDS)
            await news.changed()
