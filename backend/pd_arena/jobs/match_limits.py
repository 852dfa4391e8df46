"""How many matches one function may be in at once."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager


class MatchLimits:
    """Keeps each function in no more matches at once than its limit. A match waits without holding any place."""

    def __init__(self) -> None:
        self._playing: Counter[str] = Counter()
        self._waiting: dict[asyncio.Future[None], Mapping[str, int]] = {}

    @asynccontextmanager
    async def place(self, limits: Mapping[str, int]) -> AsyncIterator[None]:
        """Wait until there is room for every agent in `limits`."""
        given: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        if not self._give(given, limits):
            self._waiting[given] = limits
        try:
            await given
            yield
        finally:
            self._waiting.pop(given, None)
            if not given.cancelled():
                self._playing.subtract(limits.keys())
                for other, needs in list(self._waiting.items()):
                    if not other.done() and self._give(other, needs):
                        del self._waiting[other]

    def _give(self, given: asyncio.Future[None], limits: Mapping[str, int]) -> bool:
        for slug, limit in limits.items():
            if self._playing[slug] >= limit:
                return False
        self._playing.update(limits.keys())
        given.set_result(None)
        return True
