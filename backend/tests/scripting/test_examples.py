"""The manual's Python and the files in examples/ run as they are written."""

import json
import re
import runpy
import socket
import threading
from pathlib import Path

import nbclient
import nbformat
import uvicorn

import pd_arena as pa

ROOT = Path(__file__).parents[3]


def python_in(page):
    return re.findall("```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


def test_the_notebook_runs_and_shows_its_results(tmp_path):
    notebook = nbformat.read(ROOT / "examples/notebook.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path, extra_arguments=["--IPKernelApp.log_level=ERROR"])
    outputs = [each for cell in notebook.cells for each in cell.get("outputs", [])]
    shown = {kind for each in outputs for kind in each.get("data", {})}
    assert {"text/html", "image/png"} <= shown
    assert "UserWarning" not in json.dumps(outputs)
    assert len(pa.load("out").matches) == 10 * 2 * 20


def test_the_reference_page_has_a_working_example_and_every_public_name():
    exec(python_in("python.md")[0], {})
    assert set(pa.load("out").standings["agent"]) == {"patient", "tft", "grim"}
    page = (ROOT / "docs/python.md").read_text("utf-8")
    methods = [name for kind in (pa.Match, pa.Run) for name in vars(kind) if not name.startswith("_")]
    assert [name for name in (*pa.__all__, *methods) if not re.search(rf"`{name}\b", page)] == []


def test_the_example_of_a_framework_passes_its_notes_on():
    class Graph:
        async def ainvoke(self, state):
            return {"move": "D" if "seen" in state["task"] else "C", "why": state["task"], "notes": "seen"}

    exec(python_in("own-agents.md")[1], names := {"graph": Graph()})
    assert pa.play(names["my_graph"], "allc", game={"rounds": 3}).moves_a == "CDD"


def test_the_remote_example_plays_as_the_function_in_the_manual(monkeypatch):
    exec(python_in("own-agents.md")[0], names := {})
    app = runpy.run_path(str(ROOT / "examples/remote_agent.py"))["app"]
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listening:
        url = f"http://127.0.0.1:{listening.getsockname()[1]}"
        monkeypatch.setenv("PD_ARENA_AGENTS", json.dumps({"bob": {"url": url}}))
        thread = threading.Thread(target=server.run, args=([listening],))
        thread.start()
        try:
            remote = pa.play("bob", "alld", game={"rounds": 6})
        finally:
            server.should_exit = True
            thread.join()
    local = pa.play(names["three_strikes"], "alld", game={"rounds": 6})
    assert remote.moves_a == local.moves_a == "CCCCDD"
    assert list(remote.rounds["reasoning_a"]) == list(local.rounds["reasoning_a"])
