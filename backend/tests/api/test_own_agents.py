import json

import pytest

from pd_arena.errors import Invalid
from pd_arena.settings import load_settings
from tests.support.remote_agent import RemoteAgent

MINE = 'def patient(view):\n    """Waits for two defections."""\n    return "D" if view.other.endswith("DD") else "C"\n'
TRAP = 'import pathlib\npathlib.Path(__file__).with_name("imported").touch()\ndef agent(view): return "C"\n'


def test_registered_agents_are_in_the_roster_and_nothing_else_names_code_or_an_address(processes):
    (processes.folder / "mine.py").write_text(MINE)
    (processes.folder / "trap.py").write_text(TRAP)
    with RemoteAgent() as remote, RemoteAgent() as stranger:
        agents = {"mine": {"python": "mine.py:patient"}, "bob": {"url": remote.url, "token": "bobs-secret"}}
        api = processes.serve(PD_ARENA_AGENTS=json.dumps(agents))
        assert api.read("/agents/mine")["rule_text"] == "Waits for two defections."
        assert api.match("mine", "alld", game={"rounds": 4})["moves_a"] == "CCDD"
        assert api.read("/agents/mine/record")["losses"] == 1
        assert api.read("/matches/1/versions") == {"a": "present", "b": "present"}
        design = {"agents": ["mine", "bob"], "opponents": ["tft"], "replicates": 2, "game": {"rounds": 3}}
        assert api.ok("POST", "/experiments/estimate", json=design)["calls"] == 6
        run = api.experiment(**design)
        assert (run["progress"]["completed"], run["usage"]["calls"], run["resume_elsewhere"]) == (4, 6, None)
        pages = [f"/experiments/{run['id']}/{page}" for page in ("results", "report", "export?table=calls")]
        for path in ("/agents", f"/experiments/{run['id']}", *pages):
            text = api.get(path).raise_for_status().text
            assert not any(secret in text for secret in ("bobs-secret", "private-path", "mine.py"))
        api.experiment(
            agents=["mine"], opponents=["random-0", "random-100"], replicates=1, game={"rounds": 4}
        )
        (curve,) = api.read("/agents/mine/curves")["items"]
        assert [point["mean"] for point in curve["points"]] == [0.5, 1]

        assert api.delete("/agents/bob").status_code == api.patch("/agents/mine", json={}).status_code == 409
        assert (
            api.post("/agents/mine/prompt").status_code
            == api.get("/agents/bob/best-response").status_code
            == 422
        )
        assert api.ok("POST", "/agents", json={"name": "Bob", "policy": "TFT"})["slug"] == "bob-2"

        for word in ("trap.py:agent", "trap:agent", "axelrod:trap.agent", stranger.url):
            assert api.post("/matches", json={"agent_a": word, "agent_b": "tft"}).status_code == 422
            assert api.post("/experiments", json={"agents": [word]}).status_code == 422
        for source in (
            {"kind": "remote", "url": stranger.url},
            {"kind": "function", "function": "trap.py:agent"},
        ):
            agent = {"name": "x", **source}
            assert api.post("/agents", json=agent).status_code == 422
            assert api.post("/agents/import", content=json.dumps(agent)).status_code == 422
            assert (
                api.post("/experiments", json={"agents": ["x"], "definitions": {"x": agent}}).status_code
                == 422
            )
        assert not stranger.views and not (processes.folder / "imported").exists()


@pytest.mark.parametrize(
    ("agents", "cause"),
    [
        ({"bob": {}}, 'either "url"'),
        ({"bob": {"url": "http://127.0.0.1", "python": "a.py:b"}}, 'either "url"'),
        ({"bob": {"url": "file:///secret"}}, "scheme should be"),
        ({"bob": {"url": "http://127.0.0.1", "token": "a secret"}}, "paste it again"),
        ({"Bob Smith": {"python": "a.py:b"}}, "not a slug"),
    ],
)
def test_a_wrong_entry_is_named_without_its_secrets(monkeypatch, agents, cause):
    monkeypatch.setenv("PD_ARENA_AGENTS", json.dumps(agents))
    with pytest.raises(Invalid, match=f"PD_ARENA_AGENTS.*{cause}") as raised:
        load_settings()
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("agents", "cause"),
    [
        ({"tft": {"python": "mine.py:patient"}}, "another agent has that slug"),
        ({"mine": {"python": "mine.py:patent"}}, "Did you mean 'patient'?"),
        ({"mine": {"python": "absent.py:patient"}}, "There is no file absent.py"),
    ],
)
def test_an_agent_that_cannot_be_registered_stops_the_start(processes, agents, cause):
    (processes.folder / "mine.py").write_text(MINE)
    process = processes.run("serve", "--port", 0, PD_ARENA_AGENTS=json.dumps(agents))
    assert process.returncode == 2 and cause in process.errors()
