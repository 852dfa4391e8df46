"""Reading students' seats, and following one as it changes."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress

from pd_arena.db.database import topic
from pd_arena.db.tables.rooms import Room, Student
from pd_arena.errors import Unavailable
from pd_arena.rooms.names import as_code
from pd_arena.services.context import Context
from pd_arena.services.rooms.students import Key, WrongKey
from pd_arena.views.seats import Debrief, SeatPublic, show_seats

_Found = dict[str | None, tuple[Student, Room, SeatPublic]]

_DEBRIEFS_KEPT = 20
_POLL_SECONDS = 15  # news is rarely missed, and a class is many phones


class Seats:
    """One process's reader of seats. All that are asked for while it reads are read together, in its next query."""

    def __init__(self, ctx: Context) -> None:
        self._db = ctx.db
        self._debriefs: dict[int, Debrief] = {}
        self._wanted: set[str] = set()
        self._next: asyncio.Task[_Found] | None = None
        self._turn = asyncio.Lock()

    async def read(self, key: Key) -> SeatPublic:
        return (await self._find(key))[2]

    async def follow(self, key: Key) -> AsyncGenerator[str]:
        """The seat as a message, at once and after every change. It raises `WrongKey` once the seat is gone."""
        student, room, _ = await self._find(key)
        told: SeatPublic | None = None
        with self._db.feed.subscribe(topic("student", student.id), topic("room", room.id)) as news:
            while True:
                with suppress(Unavailable):
                    seat = await self.read(key)
                    if told != (told := seat.model_copy(update={"seconds_left": None})):
                        yield '{"type":"seat",' + seat.model_dump_json()[1:]
                await news.changed(_POLL_SECONDS)

    async def _find(self, key: Key) -> tuple[Student, Room, SeatPublic]:
        self._wanted.add(key.hash)
        self._next = self._next or asyncio.create_task(self._read_wanted())
        found = (await asyncio.shield(self._next)).get(key.hash)
        if found is None or found[1].code != as_code(key.code):
            raise WrongKey
        return found

    async def _read_wanted(self) -> _Found:
        async with self._turn:
            wanted, self._wanted, self._next = self._wanted, set(), None
            if len(self._debriefs) > _DEBRIEFS_KEPT:
                self._debriefs.clear()
            return await self._db.read(show_seats, wanted, self._debriefs)
