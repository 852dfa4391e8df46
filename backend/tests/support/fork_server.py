"""Starts `pd-arena` processes by forking one that has done the imports, which take longer than most commands.

Each is still a process of its own, with its own folder, environment, signals and exit status. The test and
the server exchange lines of JSON.
"""

import gc
import importlib
import json
import os
import pkgutil
import runpy
import signal
import subprocess
import sys
import time
from pathlib import Path

# What a process would otherwise import at its first use.
LIBRARIES = (
    *("alembic.command", "dbos", "genai_prices.data", "httpcore2", "pandas", "psycopg", "scipy.optimize"),
    *("aiohttp", "openai.resources.chat", "anthropic.resources.messages", "uvloop"),
    *("uvicorn.lifespan.on", "uvicorn.protocols.http.auto", "uvicorn.protocols.websockets.auto", "jinja2"),
    *("pd_arena.experiments.figures", "pd_arena.llm.providers.anthropic", "pd_arena.llm.providers.openai"),
)


class ForkServer:
    def __init__(self, env):
        self._server = subprocess.Popen(
            [sys.executable, "-m", __name__],
            cwd=Path(__file__).parents[2],
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._server.kill()
        self._server.communicate()

    def start(self, arguments, folder, env, out, err):
        places = {"folder": str(folder), "out": str(out), "err": str(err)}
        return ForkedProcess(self, self.ask(arguments=arguments, env=env, **places))

    def ask(self, **request):
        print(json.dumps(request), file=self._server.stdin, flush=True)
        return json.loads(self._server.stdout.readline())


class ForkedProcess:
    """The part of `subprocess.Popen` that tests use."""

    def __init__(self, server, pid):
        self._server, self.pid, self.returncode = server, pid, None

    def poll(self):
        if self.returncode is None:
            self.returncode = self._server.ask(poll=self.pid)
        return self.returncode

    def wait(self, timeout=None):
        started = time.monotonic()
        while self.poll() is None:
            if timeout is not None and time.monotonic() - started > timeout:
                raise subprocess.TimeoutExpired("pd-arena", timeout)
            time.sleep(0.02)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _share_routes():
    """FastAPI builds an app's routes and its OpenAPI document when first asked. Each later app takes these."""
    from fastapi import APIRouter, FastAPI

    from pd_arena.api.app import create_app
    from pd_arena.settings import Settings

    include, built = APIRouter.include_router, {}

    def include_built(self, router, **options):
        include(self, router, **options)
        key = id(router), repr(options)
        self.routes[-1] = built.setdefault(key, self.routes[-1])

    APIRouter.include_router = include_built
    document = FastAPI.openapi(create_app(Settings.model_construct()))  # this builds the routes too
    FastAPI.openapi = lambda _: document


def battery_replicates():
    """A whole battery takes half a minute, so tests play a fifth of one unless WHOLE_BATTERY is set."""
    return 10 if os.environ.get("WHOLE_BATTERY") else 2


def _preload():
    from pd_arena import api, cli
    from pd_arena.probes import battery
    from pd_arena.worker import worker

    gc.disable()
    for package in (api, cli):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
    for name in LIBRARIES:
        importlib.import_module(name)
    _share_routes()
    gc.freeze()
    gc.enable()
    # A server that lives for one test starts its process pool when it needs one, and not in advance.
    worker.WARM_UP_AFTER_SECONDS = 3600
    battery.REPLICATES = battery_replicates()


def _serve():
    """Answer until the test run ends. In a new child, return the request that it was forked for."""
    for line in sys.stdin:
        request = json.loads(line)
        if "poll" in request:
            ended, status = os.waitpid(request["poll"], os.WNOHANG)
            answer = os.waitstatus_to_exitcode(status) if ended else None
        elif not (answer := os.fork()):
            return request
        print(json.dumps(answer), flush=True)
    sys.exit()


def _run_command(arguments, folder, env, out, err):
    for number, (path, mode) in enumerate([(os.devnull, "rb"), (out, "wb"), (err, "wb")]):
        with Path(path).open(mode) as file:
            os.dup2(file.fileno(), number)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    sys.argv[1:] = arguments
    runpy.run_module("pd_arena", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    _preload()
    _run_command(**_serve())
