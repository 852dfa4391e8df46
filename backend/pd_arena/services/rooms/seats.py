"""Reading students' seats, and following one as it changes."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress

from pd_arena.db.database import topic
from pd_arena.errors import Unavailable
from pd_arena.rooms.names import as_code
from pd_arena.services.context import Context
from pd_arena.services.rooms.students import Key, WrongKey
from pd_arena.views.seats import Debrief, FoundSeat, SeatPublic, show_seats

_DEBRIEFS_KEPT = 20
_POLL_SECONDS = 15  # news is rarely missed, and a class is many phones


class Seats:
    """One process's reader of seats. All that are asked for while it reads are read together, in its next query."""

    def __init__(self, ctx: Context) -> None:
        self._db = ctx.db
        self._debriefs: dict[int, Debrief] = {}
        self._wanted: set[str] = set()
        self._next: asyncio.Task[dict[str, FoundSeat]] | None = None
        self._turn = asyncio.Lock()

    async def read(self, key: Key) -> SeatPublic:
        return (await self._find(key)).seat

    async def follow(self, key: Key) -> AsyncGenerator[str]:
        """The seat as a message, at once and after every change. It raises `WrongKey` once the seat is gone."""
        found = await self._find(key)
        told = ""
        with self._db.feed.subscribe(topic("student", found.student), topic("room", found.room)) as news:
            while True:
                with suppress(Unavailable):
                    seat = await self.read(key)
                    if told != (told := seat.model_dump_json(exclude={"seconds_left"})):
                        yield '{"type":"seat",' + seat.model_dump_json()[1:]
                await news.changed(_POLL_SECONDS)

    async def _find(self, key: Key) -> FoundSeat:
        self._wanted.add(key.hash)
        self._next = self._next or asyncio.create_task(self._read_wanted())
        found = (await asyncio.shield(self._next)).get(key.hash)
        if found is None or found.code != as_code(key.code):
            raise WrongKey
        return found

    async def _read_wanted(self) -> dict[str, FoundSeat]:
        async with self._turn:
            wanted, self._wanted, self._next = self._wanted, set(), None
            if len(self._debriefs) > _DEBRIEFS_KEPT:
                self._debriefs.clear()
            return await self._db.read(show_seats, wanted, self._debriefs)
