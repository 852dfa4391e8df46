"""The app factory."""

import asyncio
import importlib
import pkgutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI

from pd_arena import __version__
from pd_arena.api import routes
from pd_arena.api.access import PREFIX, Access
from pd_arena.api.bodies import BodyLimit
from pd_arena.api.credentials import Guesses
from pd_arena.api.headers import SafeHeaders
from pd_arena.api.monitoring import monitor
from pd_arena.api.problems import PROBLEMS, answer_problems
from pd_arena.api.room_codes import RoomCodes
from pd_arena.api.schema_names import keep_schema_names
from pd_arena.api.web import serve_web
from pd_arena.services.context import open_context
from pd_arena.services.rooms.clock import keeping_time
from pd_arena.services.rooms.seats import Seats
from pd_arena.services.streams import MatchStreams
from pd_arena.settings import Settings, load_settings
from pd_arena.worker.worker import WARM_UP_AFTER_SECONDS, working

DESCRIPTION = """
Language-model agents and classic policies play the iterated Prisoner's Dilemma.

The examples run with no key, except those that put questions to a model: the test chat, checks and probes.
Errors are RFC 9457 problems. Statuses and stream message types are open lists: be ready for more. A server
that has a token needs the header `Authorization: Bearer TOKEN`; for this page, sign in to the web app or use
`POST /api/v1/session`.

Three WebSockets are not listed below. `/api/v1/matches/{id}/stream?after=0` sends a `round` message for every
round after `after`, `status` messages, and last `end`. `/api/v1/experiments/{id}/stream` sends `progress` in
place of `round`. With `stay=true`, a stream stays open for as long as its subject could be resumed or extended.
`/api/v1/rooms/{code}/stream` takes `{"key": ...}` first, and then sends `seat` at once and on every change.
"""


def create_app(settings: Settings | None = None, *, worker: bool = True) -> FastAPI:
    """The ASGI app. With `worker` it also plays matches, which only one app in a process can do at a time."""
    settings = settings or load_settings()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[dict[str, Any]]:
        # Without `worker` it still answers its own test chats.
        async with (
            open_context(settings) as ctx,
            working(ctx if worker else ctx.pinned()),
            keeping_time(ctx),
        ):
            readers = {"streams": MatchStreams.of(ctx), "seats": Seats(ctx)}
            warming = asyncio.create_task(_build_routes(app))
            try:
                yield {"ctx": ctx, **readers, "guesses": Guesses(), "codes": RoomCodes()}
            finally:
                warming.cancel()

    app = FastAPI(
        title="PD Arena",
        version=__version__,
        description=DESCRIPTION,
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    answer_problems(app)
    app.add_middleware(BodyLimit)
    # Routes are tried in order, and a class sends hundreds of moves a second.
    for module in sorted(pkgutil.iter_modules(routes.__path__), key=lambda each: each.name != "seats"):
        router = importlib.import_module(f"{routes.__name__}.{module.name}").router
        app.include_router(router, prefix=PREFIX, responses=PROBLEMS)
    serve_web(app, settings)
    # The last one added is the first to see a request, so a refusal also gets its headers and is counted.
    app.add_middleware(Access, settings=settings)
    app.add_middleware(SafeHeaders)
    monitor(app)
    keep_schema_names(app)
    return app


async def _build_routes(app: FastAPI) -> None:
    """FastAPI builds a router's routes when a request first tries them, which takes 0.2 s for them all."""
    await asyncio.sleep(WARM_UP_AFTER_SECONDS)
    for route in app.router.routes:
        route.matches(
            {"type": "http", "method": "GET", "path": f"{PREFIX}/-", "root_path": "", "headers": []}
        )
        await asyncio.sleep(0)
