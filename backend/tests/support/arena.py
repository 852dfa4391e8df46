"""Real `pd-arena` processes, and a client that speaks to them as a user would."""

import itertools
import json
import os
import re
import ssl
import subprocess
import sys
import time

import httpx
from websockets.sync.client import connect

STOPPED = ("completed", "failed", "cancelled", "paused")
# Retries that take a test moments, where the default would take minutes.
BRISK = {"PD_ARENA_RETRY_BASE_SECONDS": "0.01"}
# Each client would otherwise read all the root certificates again, though it speaks plain HTTP.
_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def eventually(look, seconds=90, longest_pause=0.03):
    """The first true value that `look` gives. The deadline only keeps a broken test from hanging."""
    started = time.monotonic()
    while not (seen := look()):
        waited = time.monotonic() - started
        assert waited < seconds, "It never happened."
        time.sleep(min(0.03 + waited / 8, longest_pause))
    return seen


class Api(httpx.Client):
    """Paths are relative to /api/v1."""

    def __init__(self, url, **options):
        super().__init__(base_url=f"{url}/api/v1", timeout=60, trust_env=False, verify=_TLS, **options)
        self.url = url

    def ok(self, method, path, **options):
        response = self.request(method, path, **options)
        assert response.is_success, f"{response.status_code} {response.text}"
        return response.json() if response.content else None

    def read(self, path, **params):
        return self.ok("GET", path, params=params or None)

    def until(self, path, condition=None):
        """By default, until it stops. That cannot be missed, so it is asked for less and less often."""
        met, pause = (condition, 0.03) if condition else (lambda shown: shown["status"] in STOPPED, 0.4)
        return eventually(lambda: shown if met(shown := self.read(path)) else None, longest_pause=pause)

    def start_match(self, a, b, **body):
        return self.ok("POST", "/matches", json={"agent_a": a, "agent_b": b, **body})

    def match(self, a, b, **body):
        """Play until it stops."""
        return self.until(f"/matches/{self.start_match(a, b, **body)['id']}")

    def start_experiment(self, **design):
        return self.ok("POST", "/experiments", json=design)

    def experiment(self, **design):
        """Play until it stops."""
        return self.until(f"/experiments/{self.start_experiment(**design)['id']}")

    def games(self, experiment_id):
        """The moves of every match, by what it is and not by its id."""
        matches = self.read("/matches", experiment=experiment_id, limit=1000)["items"]
        return {
            (m["agent_a"], m["agent_b"], json.dumps(m["factors"]), m["replicate"]): (
                m["moves_a"],
                m["moves_b"],
            )
            for m in matches
        }

    def socket(self, path, **options):
        return connect(f"{self.url.replace('http', 'ws', 1)}/api/v1{path}", proxy=None, **options)

    def stream(self, path, **options):
        """Every message, until the server closes the socket."""
        with self.socket(path, **options) as socket:
            return [json.loads(message) for message in socket]


def clean_env():
    """This process's environment, without the developer's keys and settings, and with bytecode cached."""
    unwanted = re.compile("PD_ARENA_|OPENAI_|ANTHROPIC_|OPENROUTER_|GEMINI_|OLLAMA_|PYTHONDONTWRITEBYTECODE")
    kept = {name: value for name, value in os.environ.items() if not unwanted.match(name)}
    return kept | {"PYTHONUTF8": "1"}


def _start_interpreter(arguments, folder, env, out, err):
    command = [sys.executable, "-m", "pd_arena", *arguments]
    with out.open("wb") as stdout, err.open("wb") as stderr:
        return subprocess.Popen(
            command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
        )


class Processes:
    """Starts commands in one folder, away from the developer's keys and `.env`, and ends what is left.

    Without a `fork_server`, each command starts a new interpreter, as a user's does.
    """

    def __init__(self, folder, fork_server=None):
        self.folder, self.fork_server = folder, fork_server
        self.env = dict(BRISK)
        self._started, self._clients = [], []
        self._numbers = itertools.count(1)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for client in self._clients:
            client.close()
        for process in self._started:
            process.kill()
            process.wait()

    def start(self, *arguments, **env):
        """Its output so far is `process.output()`, and what it wrote to standard error `process.errors()`."""
        number = next(self._numbers)
        out, err = self.folder / f"{number}.out", self.folder / f"{number}.err"
        out.touch()
        err.touch()
        launch = self.fork_server.start if self.fork_server else _start_interpreter
        process = launch(list(map(str, arguments)), self.folder, clean_env() | self.env | env, out, err)
        process.output, process.errors = (lambda: out.read_text("utf-8")), (lambda: err.read_text("utf-8"))
        self._started.append(process)
        return process

    def run(self, *arguments, **env):
        process = self.start(*arguments, **env)
        process.wait(120)
        return process

    def printed(self, process, pattern):
        def look():
            ended, found = process.poll() is not None, re.search(pattern, process.output())
            assert found or not ended, process.errors()
            return found

        return eventually(look)

    def client(self, process, **options):
        api = Api(self.printed(process, r"http://[\w.]+:\d+")[0], **options)
        api.process = process
        self._clients.append(api)
        return api

    def serve(self, *arguments, **env):
        return self.client(self.start("serve", "--port", "0", *arguments, **env))

    def worker(self, **env):
        process = self.start("worker", **env)
        process.id = self.printed(process, r"Worker (\S+)")[1]
        return process
