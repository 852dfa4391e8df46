"""`pd-arena serve` and `pd-arena worker`."""

import asyncio
import errno
import logging
import socket
from types import FrameType

import uvicorn

from pd_arena.api.app import create_app
from pd_arena.api.origins import is_loopback
from pd_arena.cli.running import announce_stop, command_context, loop_factory, run_command
from pd_arena.cli.sharing import allow_many_connections, shared
from pd_arena.errors import Invalid, Unavailable
from pd_arena.services.context import Context
from pd_arena.services.health import require_healthy
from pd_arena.settings import load_settings
from pd_arena.worker.worker import working

log = logging.getLogger(__name__)


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, notes: list[str]) -> None:
        super().__init__(config)
        self._notes = notes

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started and sockets:
            host = f"[{self.config.host}]" if ":" in self.config.host else self.config.host
            print(
                f"PD Arena is at http://{host}:{sockets[0].getsockname()[1]}",
                *self._notes,
                sep="\n",
                flush=True,
            )

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        announce_stop(again=self.should_exit)
        self.should_exit = True


def _listen(host: str, port: int) -> socket.socket:
    """Before anything else starts, so that a busy port does not resume matches and drop them again."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            other = port + 1 if port < 65535 else port - 1
            raise Invalid(
                f"Port {port} is in use, perhaps by another PD Arena. Stop that, or choose another port: "
                f"`--port {other}`, or `make run PORT={other}`."
            ) from None
        why = str(error.strerror).partition(" (while")[0]
        raise Invalid(f"Cannot listen on {host}:{port} ({why}). Choose another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def _check_database() -> None:
    """Here its failure is a sentence. Inside the server's start-up it would be a traceback."""
    async with command_context():
        pass


def serve(host: str, port: int, worker: bool, share: bool = False) -> None:
    settings, notes = load_settings(), list[str]()
    if settings.token is None and not (is_loopback(host) or share):
        raise Invalid(
            f"Whoever reaches '{host}' could spend your credit, so listening there needs PD_ARENA_TOKEN. "
            "Set it to a long random text, or leave out --host."
        )
    with _listen(host, port) as listener, asyncio.Runner(loop_factory=loop_factory()) as runner:
        if share:
            settings, notes = shared(settings, host, listener.getsockname()[1])
        allow_many_connections()
        config = uvicorn.Config(
            create_app(settings, worker=worker),
            host=host,
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=3,
            ws_max_size=4096,
            ws_per_message_deflate=False,
        )
        runner.run(_check_database())
        runner.run(_Server(config, notes).serve([listener]))


async def _show_health(ctx: Context) -> None:
    """For as long as the worker runs. A failure here must not stop its play."""
    if ctx.settings.health_file is None:
        await asyncio.Event().wait()
        return
    while True:
        try:
            await require_healthy(ctx)
            ctx.settings.health_file.touch()
        except (Unavailable, OSError) as error:
            log.warning("PD_ARENA_HEALTH_FILE is not touched: %s", error)
        await asyncio.sleep(5)


def work() -> None:
    """Run a worker that serves no requests, until it is interrupted."""

    async def command() -> int:
        async with command_context() as ctx:
            if ctx.is_sqlite:
                raise Invalid(
                    "Separate workers need Postgres. Set PD_ARENA_DATABASE_URL to postgresql://..., "
                    "or use `pd-arena serve`, which plays matches itself."
                )
            async with working(ctx):
                print(f"Worker {ctx.process_id} is playing.", flush=True)
                await _show_health(ctx)
        return 0

    run_command(command(), interrupted=0)
