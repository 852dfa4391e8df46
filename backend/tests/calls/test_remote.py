import time

import pytest

from pd_arena.probes.requests import ProbeRequest
from pd_arena.services import matches, probes
from pd_arena.settings import RegisteredAgent
from pd_arena.views.matches import show_match
from pd_arena.views.probes import show_probe
from tests.support.in_process import play_match, until
from tests.support.remote_agent import RemoteAgent, grudger

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)

TOKEN = "bobs-secret-token"


@pytest.fixture
def remote():
    with RemoteAgent() as server:
        yield server


@pytest.fixture
def patience():
    return {}


@pytest.fixture
def ctx_settings(remote, patience):
    return {"agents": {"bob": RegisteredAgent(url=remote.url, token=TOKEN)}, **patience}


async def test_it_is_sent_the_view_and_every_try_is_logged(ctx, remote):
    troubles = [(503, {}), (429, {"Retry-After": "0"})]
    remote.script = lambda view: troubles.pop() if view["round"] == 2 and troubles else grudger(view)
    match = await play_match(ctx, "alld", "bob", game={"rounds": 3})
    assert (match.moves_b, match.usage.calls, match.usage.failed_calls, match.usage.cost_usd) == (
        "CDD",
        3,
        2,
        0,
    )
    assert remote.authorizations == {f"Bearer {TOKEN}"}
    assert remote.views[-1] == {
        "match": match.id,
        "seat": "b",
        "round": 3,
        "own": "CD",
        "other": "DD",
        "chosen": "CD",
        "score": 1,
        "other_score": 6,
        "payoffs": dict(match.game.payoffs),
        "memory": {"rounds": 2, "wronged": True},
    }
    calls = (await matches.list_calls(ctx, match.id, None, 100, 0)).items
    assert [call.request for call in calls] == remote.views
    assert (await matches.get_rounds(ctx, match.id, 2, 1)).rounds[0].b.reasoning == "Round 3"


@pytest.mark.parametrize(
    ("answer", "status", "cause"),
    [
        ({"move": "Cooperate", "echo": TOKEN}, "failed", 'has no "move"'),
        ({"move": ["C"]}, "failed", 'has no "move"'),
        (b"<html>C</html>", "failed", 'has no "move"'),
        ({"move": "C", "memory": [1]}, "failed", '"memory" that is not a JSON object'),
        (b'{"move": "C", "memory": {"x": NaN}}', "failed", '"memory" that is not a JSON object'),
        ({"move": "C", "reasoning": 3}, "failed", '"reasoning" that is not text'),
        ({"move": "C", "reasoning": "x" * 2**21}, "failed", "limit of 2 MB"),
        ((422, {}), "failed", "HTTP 422"),
        ((401, {}), "paused", "check its token"),
        ((307, {"Location": "/elsewhere"}), "paused", "check its url"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_bad_answer_is_no_move_and_a_resume_asks_again(ctx, remote, answer, status, cause):
    remote.script = lambda view: answer if view["round"] == 2 else grudger(view)
    match = await play_match(ctx, "bob", "alld", game={"rounds": 3})
    assert (match.status, match.moves_a, len(remote.views)) == (
        status,
        "C",
        2,
    ) and cause in match.error.message
    calls = await matches.list_calls(ctx, match.id, None, 9, 0)
    shown = match.model_dump_json() + b"".join(calls.pieces()).decode()
    assert TOKEN not in shown and "private-path" not in shown and "127.0.0.1" not in shown
    remote.script = grudger
    await matches.resume_match(ctx, match.id)
    assert (await until(ctx, show_match, match.id)).moves_a == "CDD"


@pytest.mark.parametrize("patience", [{"outage_seconds": 0.1, "call_timeout_seconds": 0.2}])
async def test_an_agent_that_is_late_or_down_pauses_its_match(ctx, remote):
    remote.script = lambda view: time.sleep(1) or grudger(view)
    late = await play_match(ctx, "bob", "alld")
    remote.__exit__()
    down = await play_match(ctx, "bob", "alld")
    assert [(each.status, each.error.code, each.rounds_played) for each in (late, down)] == [
        ("paused", "outage", 0)
    ] * 2
    assert "within 0.2 s" in late.error.message and "cannot be reached" in down.error.message


async def test_a_probe_takes_it_through_each_history_in_the_estimated_calls(ctx, remote):
    request = ProbeRequest(agent="bob", depth=1, samples=1)
    probe = await until(ctx, show_probe, await probes.start_probe(ctx, request))
    assert (probe.nearest[0].name, probe.nearest[0].agreement) == ("GRIM", 1)
    assert probe.usage.calls == len(remote.views) == (await probes.estimate_probe(ctx, request)).calls
