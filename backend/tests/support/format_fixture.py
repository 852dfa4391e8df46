"""Make the database that stands for today's format, and note what the API answers from it.

Run from `backend/`: `python -m tests.support.format_fixture`. A released one is never made again.
"""

import gzip
import json
import signal
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from pd_arena.db.migrate import revisions
from tests.support.arena import Processes
from tests.support.classes import Class
from tests.support.model_server import ModelServer, in_turn, status, tool_call
from tests.support.steady_model import steady

FORMATS = Path(__file__).parents[1] / "data" / "formats"

GAMES = "match,round,agent_a,agent_b,move_a,move_b,subject\n1,1,Ann,Bo,C,D,s1\n1,2,Ann,Bo,D,D,s1\n"
PERSONA = {"name": "Zoë", "kind": "llm", "role": "a trader", "goal": "Earn", "backstory": "=1+1 {braces}"}
TREATED = {
    "rounds": 2,
    "chat": True,
    "tools": True,
    "protocol": "filtered",
    "memory": "summary",
    "framing": "business",
}


def fill(api, model):
    """Something of every kind, finished and unfinished."""
    api.ok("POST", "/agents", json=PERSONA)
    for entry in api.read("/library")["items"][::5]:
        api.ok("POST", f"/library/{entry['slug']}")
    model.script = in_turn(status(503), "Hmm.", "D\nMine.", "C\nOurs.")
    played = api.match("zoe", "gtft", game={"rounds": 3, "noise": 0.3}, seed=1, llm="gpt-4.1-mini")
    api.until(f"/matches/{api.ok('POST', '/matches/1/fork', json={'round': 2, 'move_b': 'D'})['id']}")
    model.script = in_turn("Trust me.", "I will.", tool_call("read_opponent_strategy"), "C")
    api.match("selfish", "forgiving", game=TREATED, seed=2, llm="claude-haiku-5-5")
    model.script = in_turn("C", "No idea.")
    assert (played["status"], api.match("selfish", "tft", game={"rounds": 3})["status"]) == (
        "completed",
        "failed",
    )
    waiting = api.start_match("human", "tft", game={"rounds": 2})
    api.until(f"/matches/{waiting['id']}", lambda match: match["status"] == "waiting")
    model.script = steady
    design = {"agents": ["forgiving"], "opponents": ["random-0", "random-50"], "replicates": 2, "seed": 3}
    api.experiment(**design, simulate=True, game={"stop_probability": 0.2}, factors={"noise": [0, 0.1]})
    api.experiment(**design, game={"rounds": 2, "identity": "persistent"}, budget_calls=5)
    api.ok("POST", "/experiments/import", params={"name": "Classroom"}, content=GAMES)
    for kind, body in (("probes", {"depth": 1}), ("checks", {}), ("chats", {"message": "Hello"})):
        api.until(f"/{kind}/{api.ok('POST', f'/{kind}', json={'agent': 'selfish', **body})['id']}")
    # These come last, so that the ids above are the same in every format.
    api.experiment(agents=["tft"], opponents=["random-50"], replicates=2, precision={"half_width": 0.1})
    battery = api.ok("POST", "/batteries", json={"model": "gpt-4.1-mini", "budget_calls": 3})
    api.until(f"/experiments/{battery['id']}")
    room = Class(api, "AB", rounds=2)
    room.act("next")
    for phone in (*room.phones, room.phones[0]):
        phone.move("C")
    wordy = PERSONA | {"name": "Wordy", "backstory": "A long life. " * 400}  # its requests are packed
    api.match(api.ok("POST", "/agents", json=wordy)["slug"], "tft", game={"rounds": 1})


def answers(api):
    paths = ["/agents", "/matches", "/experiments", "/rooms"]
    for kind, parts in (
        ("matches", ("/rounds", "/calls")),
        ("experiments", ("/results",)),
        ("probes", ("",)),
        ("checks", ("",)),
        ("chats", ("",)),
    ):
        paths += [f"/{kind}/{item['id']}{part}" for item in api.read(f"/{kind}")["items"] for part in parts]
    return {path: api.read(path) for path in paths}


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        ModelServer() as model,
        Processes(Path(folder)) as processes,
    ):
        api = processes.serve(**model.env)
        fill(api, model)
        noted = answers(api)
        api.process.send_signal(signal.SIGINT)
        api.process.wait()
        with closing(sqlite3.connect(Path(folder) / "pd-arena.db")) as connection:
            connection.execute("VACUUM INTO ?", [f"{folder}/small.db"])
        FORMATS.mkdir(exist_ok=True)
        for suffix, data in (
            ("db", Path(folder, "small.db").read_bytes()),
            ("json", json.dumps(noted).encode()),
        ):
            (FORMATS / f"{revisions()[-1]}.{suffix}.gz").write_bytes(gzip.compress(data, mtime=0))
