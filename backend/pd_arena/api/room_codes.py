"""Slowing down whoever guesses at rooms' codes, but not a class that shares their address."""

from starlette.requests import HTTPConnection

from pd_arena.api.credentials import Guesses, address_of
from pd_arena.rooms.names import as_code

_MOST_TRUSTED = 100_000


class RoomCodes:
    """An address gets four wrong codes a second, after its first twenty.

    A right code waits its turn too, unless that address has already shown that it knows the code.
    """

    def __init__(self) -> None:
        self._guesses = Guesses("codes", free=20, seconds_each=0.25)
        self._trusted: set[tuple[str, str]] = set()

    def trust(self, connection: HTTPConnection, code: str) -> None:
        if len(self._trusted) >= _MOST_TRUSTED:
            self._trusted.clear()
        self._trusted.add((address_of(connection), as_code(code)))

    async def admit(self, connection: HTTPConnection, code: str, *, is_right: bool) -> None:
        if (address_of(connection), as_code(code)) not in self._trusted:
            await self._guesses.wait(connection, is_right)
            if is_right:
                self.trust(connection, code)
