import json
import threading

from tests.support.arena import eventually
from tests.support.remote_agent import RemoteAgent, grudger

GAME = {"game": {"rounds": 12, "noise": 0.1}, "seed": 3}
SLOW_GRUDGER = """
import pathlib, time

def grudger(view):
    assert view.memory.get("rounds", 0) == view.round - 1
    time.sleep(0.11 if view.round < 4 else 0)
    while view.round == 4 and not pathlib.Path("go-on").exists():
        time.sleep(0.02)
    view.memory.update(rounds=view.round, wronged=view.memory.get("wronged") or view.other.endswith("D"))
    return "D" if view.memory["wronged"] else "C"
"""


def test_agents_with_memory_finish_their_matches_across_a_kill(cluster, api):
    killed = threading.Event()
    (cluster.folder / "mine.py").write_text(SLOW_GRUDGER)
    with RemoteAgent() as remote:
        remote.script = lambda view: (view["round"] != 7 or killed.wait(90)) and grudger(view)
        bob = {"bob": {"url": remote.url}}
        cluster.env["PD_ARENA_AGENTS"] = json.dumps(bob | {"mine": {"python": "mine.py:grudger"}})
        doomed = cluster.serve()
        assert [each["kind"] for each in doomed.read("/agents")["items"][-2:]] == ["remote", "function"]
        paths = [f"/matches/{doomed.start_match(slug, 'gtft', **GAME)['id']}" for slug in ("bob", "mine")]
        eventually(lambda: len(remote.views) == 7 and doomed.read(paths[1])["rounds_played"] == 3)
        doomed.process.kill()
        doomed.process.wait()
        killed.set()

        lacking = cluster.serve(PD_ARENA_AGENTS=json.dumps(bob))
        finished, left = (lacking.until(path) for path in paths)
        assert (left["status"], left["rounds_played"]) == ("paused", 3)
        assert f"resume-match {left['id']}" in left["resume_elsewhere"] == left["error"]["message"]
        assert lacking.post(f"{paths[1]}/resume").json()["code"] == "agent_absent"
        assert [view["round"] for view in remote.views] == [*range(1, 8), *range(7, 13)]
        lacking.process.terminate()
        lacking.process.wait()

        (cluster.folder / "go-on").touch()
        whole = cluster.serve()
        whole.ok("POST", f"{paths[1]}/resume")
        unbroken = api.match("grim", "gtft", **GAME)
        for match in (finished, whole.until(paths[1])):
            assert (match["moves_a"], match["moves_b"]) == (unbroken["moves_a"], unbroken["moves_b"])
