import asyncio
import functools
import inspect
import random
import subprocess
import sys
import typing

import pytest

import pd_arena as pa


def patient(view):
    return "D" if view.other.endswith("DD") else "C"


def test_the_public_names_are_few_typed_and_cost_nothing_to_import():
    assert " ".join(pa.__all__) == (
        "Error Match Run View audit battery check_agent compare_models estimate import_games load models play "
        "probe run score_audit verify"
    )
    for each in (getattr(pa, name) for name in pa.__all__):
        assert inspect.getdoc(each)
        if inspect.isfunction(each):
            assert typing.get_type_hints(each).keys() == {*inspect.signature(each).parameters, "return"}
    program = (
        "import sys, pd_arena; print({'pandas', 'numpy', 'pydantic', 'sqlalchemy'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


async def test_a_match_plays_inside_a_running_loop_and_has_typed_tables(model):
    async def polite(view):
        await asyncio.sleep(0)
        return "C", "=1+1 is why"

    model.script = lambda request: "D\nMine."
    match = pa.play(polite, "selfish", seed=1, game={"rounds": 3})
    assert (match.status, match.moves_a, match.moves_b, match.score_a, match.score_b) == (
        "completed",
        "CCC",
        "DDD",
        0,
        15,
    )
    rounds, calls = match.rounds, match.calls
    assert list(rounds["round"]) == list(calls["round"]) == [1, 2, 3]
    assert set(rounds.reasoning_a) == {"=1+1 is why"} and set(calls.read_as) == {"D"}
    types = [rounds["round"], rounds.payoff_b, rounds.simulated, rounds.move_a, calls.input_tokens]
    assert [str(each.dtype) for each in types] == ["int64", "float64", "bool", "str", "int64"]
    assert calls.sent_at.dt.tz is not None
    assert "polite" in repr(match) and pa.load(match=match.id).moves_b == "DDD"
    assert list(pa.play("tft", "alld").calls.columns) == list(calls.columns)


def test_any_callable_plays_and_namesakes_get_slugs_of_their_own(tmp_path):
    class Always:
        def __call__(self, view):
            return self.answer(view, "D")

        def answer(self, view, move="C"):
            return move

    def tft(view):
        return "D"

    (tmp_path / "mine.py").write_text("def my_agent(view):\n    return 'D'\n")
    (tmp_path / "dove.yaml").write_text("policy: ALLC")
    always = Always()
    seatings = [
        (tft, "tft", "tft-2 tft DDD CDD"),
        (lambda _: "C", lambda _: "D", "lambda lambda-2 CCC DDD"),
        (always, always.answer, "always answer DDD CCC"),
        (always.answer, always.answer, "answer answer CCC CCC"),
        (functools.partial(always.answer, move="D"), tmp_path / "dove.yaml", "answer dove DDD CCC"),
        ("mine.py:my_agent", "TFT", "my-agent tft DDD CDD"),
    ]
    for a, b, expected in seatings:
        match = pa.play(a, b, game={"rounds": 3})
        assert f"{match.agent_a} {match.agent_b} {match.moves_a} {match.moves_b}" == expected


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"a": "tfft"}, "Did you mean 'tft'"),
        ({"a": 3}, "not a int"),
        ({"a": lambda: "C"}, "should take one argument"),
        ({"a": "human"}, "in the browser"),
        ({"a": "mine.py"}, "Name the function"),
        ({"a": "tft", "game": {"round": 3}}, "Did you mean 'rounds'"),
    ],
)
def test_a_mistake_is_our_error_with_its_cause(arguments, cause):
    with pytest.raises(pa.Error, match=cause):
        pa.play(b="tft", **arguments)


def test_a_failed_match_is_returned_and_goes_on_with_fixed_code_only_when_told_to():
    def fragile(view):
        return "CD"[view.round // 2]

    with pytest.warns(UserWarning, match="has failed") as caught:
        match = pa.play(fragile, "tft", game={"rounds": 5})
    assert caught[0].filename == __file__
    assert (match.moves_a, match.error.code, len(match.rounds)) == ("CDD", "agent_failed", 3)
    assert '"CD"[view.round // 2]' in match.error and "IndexError" in match.error

    def fragile(view):
        return "C"

    with pytest.raises(pa.Error, match="changed_code=True"):
        match.resume()
    with pytest.warns(UserWarning, match="was changed on the way"):
        match.resume(changed_code=True)
    assert (match.status, match.moves_a, match.error, len(match.rounds)) == ("completed", "CDDCC", None, 5)


def test_a_fork_changes_a_move_or_seats_another_function():
    match = pa.play(patient, "allc", game={"rounds": 6})
    assert match.fork(3, agent_b=lambda _: "D").moves_a == "CCCCDD"
    assert match.fork(3, move_b="D").moves_b == "CCDCCC"


def test_a_probe_distils_a_function_into_a_policy_that_plays_alike():
    found = pa.probe(patient)
    assert (found.status, found.nearest[0].name, len(found.table)) == ("completed", "TF2T", 53)
    real, copy = (pa.play(each, "random-50", seed=4).moves_a for each in (patient, found.policy))
    assert real == copy and pa.probe(resume=found.id).policy == found.policy


def test_a_probe_of_a_persona_pauses_at_its_budget_and_resumes(model):
    model.script = lambda request: "D"
    with pytest.warns(UserWarning, match="resume=1"):
        paused = pa.probe("selfish", depth=1, budget_calls=4)
    assert (paused.error.code, paused.table.n.sum()) == ("budget", 4)
    assert pa.probe(resume=paused.id, budget_calls=99).nearest[0].name == "ALLD"
    assert len(model.requests) == 13


def test_check_agent_tries_an_agent_and_stores_nothing(tmp_path):
    def coin(view):
        view.memory["round"] = view.round
        return view.rng.choice("CD")

    assert pa.check_agent(patient).moves["alld"] == "CCDDDDDDDD" and pa.check_agent(coin).repeatable
    shared = random.Random(1)
    with pytest.warns(UserWarning, match=r"view\.rng"):
        assert not pa.check_agent(lambda _: shared.choice("CD")).repeatable
    faults = {
        "IndexError": lambda view: view.other[-1],
        "no move": lambda view: "C" if view.seat == "a" else None,
        "not JSON": lambda view: view.memory.update(seen={"C"}) or "C",
        "is a persona": "selfish",
    }
    for cause, agent in faults.items():
        with pytest.raises(pa.Error, match=cause):
            pa.check_agent(agent)
    assert not list(tmp_path.iterdir())
