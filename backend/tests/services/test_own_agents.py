import asyncio
import sys
import threading

import pytest

from pd_arena.agents.own import of_function
from pd_arena.errors import Conflict, Invalid
from pd_arena.experiments.design import Design
from pd_arena.experiments.extension import Extension
from pd_arena.probes.requests import CheckRequest, ProbeRequest
from pd_arena.services import experiments, matches, probes
from pd_arena.services.context import open_context
from pd_arena.services.forks import ForkRequest, fork_match
from pd_arena.services.results import results_of
from pd_arena.views.experiments import show_experiment
from pd_arena.views.matches import show_match
from pd_arena.views.probes import show_probe
from pd_arena.worker.worker import working
from tests.support.in_process import begin_match, play_experiment, play_match, soon, until

NOISY = {"rounds": 40, "noise": 0.2}


@pytest.fixture
def having(database_url, model):
    """Opens a context that plays these functions, as another process would."""

    class Having:
        def __init__(self, settings=None, **functions):
            self.settings = model.settings(database_url=database_url, **settings or {})
            self.agents = {slug: of_function(each) for slug, each in functions.items()}

        async def __aenter__(self):
            self.opened = open_context(self.settings)
            ctx = (await self.opened.__aenter__()).pinned().with_agents(self.agents)
            self.worker = working(ctx)
            await self.worker.__aenter__()
            return ctx

        async def __aexit__(self, *error):
            await self.worker.__aexit__(None, None, None)
            await self.opened.__aexit__(None, None, None)

    return Having


def copycat(view):
    return view.other[-1] if view.other else "C"


async def async_copycat(view):
    await asyncio.sleep(0)
    return copycat(view), f"Round {view.round}"


def grudger(view):
    """Knows the past by its memory alone."""
    assert view.memory.get("rounds", 0) == view.round - 1
    view.memory["rounds"] = view.round
    view.memory["wronged"] = view.memory.get("wronged") or view.other.endswith("D")
    return "D" if view.memory["wronged"] else "C"


def moves(match):
    assert match.status == "completed", match.error
    return match.moves_a, match.moves_b


async def test_a_function_that_copies_tft_plays_its_moves_under_noise_on_every_path(having, model):
    model.script = lambda request: "CD"[request.round % 2]
    async with having(mine=copycat, later=async_copycat) as ctx:
        for opponent, options in [("gtft", {}), ("gtft", {"pace_ms": 1}), ("selfish", {})]:
            real, *copies = [
                await play_match(ctx, slug, opponent, game=NOISY, seed=5, **options)
                for slug in ("tft", "mine", "later")
            ]
            assert [moves(each) for each in copies] == [moves(real)] * 2
            rounds = (await matches.get_rounds(ctx, copies[1].id, 0, 100)).rounds
            assert [each.a.reasoning for each in rounds] == [f"Round {n}" for n in range(1, 41)]
        run = await play_experiment(
            ctx, agents=["tft", "mine", "later"], opponents=["random-50"], replicates=300, game=NOISY
        )
        groups = [each for each in (await results_of(ctx, run.id)).groups if each.opponent == "random-50"]
        assert len(groups) == 3 and all(each.matches == 300 for each in groups)
        assert groups[0].metrics == groups[1].metrics == groups[2].metrics


async def test_a_function_that_raises_fails_its_match_and_resumes_with_its_memory(having):
    broken, asked = True, []

    def fragile(view):
        asked.append(view.round)
        move = grudger(view)
        if broken and view.round == 6:
            sys.exit("sk-test-key-is-secret")
        return move

    async with having({"OPENAI_API_KEY": "sk-test-key-is-secret"}, fragile=fragile, grudger=grudger) as ctx:
        match = await play_match(ctx, "grudger", "fragile", game=NOISY, seed=2)
        assert (match.status, match.rounds_played, match.error.code) == ("failed", 5, "agent_failed")
        assert "in fragile" in match.error.message and match.error.message.endswith("SystemExit: [key]")
        broken = False
        await matches.resume_match(ctx, match.id)
        unbroken = await play_match(ctx, "grim", "grim", game=NOISY, seed=2)
        assert moves(await until(ctx, show_match, match.id)) == moves(unbroken)
        assert asked == [*range(1, 7), *range(6, 41)]
        await matches.delete_match(ctx, match.id)


async def test_a_blocked_function_holds_up_no_other_and_a_pause_loses_none_of_its_moves(having):
    released, asked = threading.Event(), []

    def slow(view):
        asked.append((view.match, view.round))
        assert view.round != 3 or released.wait(90)
        return grudger(view)

    async with having({"concurrency": {"agent:slow": 2}}, slow=slow, mine=copycat) as ctx:
        design = Design(pairs=[("slow", "tft"), ("mine", "tft")], replicates=5, game={"rounds": 6})
        run = await experiments.start_experiment(ctx, design)
        await until(ctx, show_experiment, run, lambda shown: shown.progress.completed == 5)
        await soon(lambda: len(asked) >= 6)
        await experiments.pause_experiment(ctx, run)
        assert len({match for match, _ in asked}) == 2
        released.set()
        await experiments.resume_experiment(ctx, run)
        assert (await until(ctx, show_experiment, run)).progress.completed == 10
        assert len(asked) == len(set(asked)) == 30


@pytest.mark.parametrize("pace_ms", [0, 1])
async def test_a_fork_has_the_memory_of_its_round(having, pace_ms):
    async def forked(match_id, **request):
        return await until(ctx, show_match, (await fork_match(ctx, match_id, ForkRequest(**request))).id)

    async with having(grudger=grudger) as ctx:
        played = []
        for slug in ("grim", "grudger"):
            parent = await play_match(ctx, slug, "allc", game={"rounds": 12}, pace_ms=pace_ms)
            child = await forked(parent.id, round=8, move_b="D")
            later, earlier = await forked(child.id, round=11), await forked(child.id, round=4)
            played.append([moves(each) for each in (child, later, earlier)])
        assert played[0] == played[1] and played[1][0][0] == "C" * 8 + "D" * 4


async def test_other_code_goes_on_only_when_told_to_and_that_is_recorded(having):
    async with having(mine=copycat) as ctx:
        run = await play_experiment(ctx, agents=["mine"], opponents=["alld"], replicates=2)
    was = run.own_agents["mine"]
    assert (was.function, len(was.source_hash)) == ("copycat", 64)
    async with having() as ctx:
        assert (
            f"pd_arena.load({run.id}).resume(copycat)"
            in (await experiments.get_experiment(ctx, run.id)).resume_elsewhere
        )
        with pytest.raises(Conflict, match="does not have"):
            await experiments.extend_experiment(ctx, run.id, Extension(replicates=1), changed_code=True)
        with pytest.raises(Invalid, match="There is no agent"):
            await begin_match(ctx, "mine", "tft")
    async with having(mine=grudger) as ctx:
        with pytest.raises(Conflict, match="has changed"):
            await experiments.resume_experiment(ctx, run.id)
        with pytest.raises(Conflict, match="has changed"):
            await experiments.extend_experiment(ctx, run.id, Extension(replicates=1))
        await experiments.extend_experiment(ctx, run.id, Extension(replicates=1), changed_code=True)
        done = await until(ctx, show_experiment, run.id)
    assert done.progress.completed == 3 and done.own_agents["mine"].earlier_hashes == (was.source_hash,)
    assert [was.source_hash[:12] in each for each in done.warnings] == [True]


async def test_a_probe_recovers_a_functions_rule_although_it_is_in_its_memory(having):
    async with having(grudger=grudger) as ctx:
        probe = await until(ctx, show_probe, await probes.start_probe(ctx, ProbeRequest(agent="grudger")))
        assert (probe.status, probe.nearest[0].name, probe.nearest[0].agreement) == ("completed", "GRIM", 1)
        await play_experiment(ctx, agents=["grudger"], opponents=["random-75"], replicates=3)
        assert (await probes.get_probe(ctx, probe.id)).fidelity == 1
        with pytest.raises(Invalid, match="reads no prompt"):
            await probes.start_probe(ctx, CheckRequest(agent="grudger"))
