import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pd_arena.agents.definition import LlmAgent
from pd_arena.game.moves import OUTCOMES
from pd_arena.game.policies import POLICIES, TF3T
from pd_arena.llm.conversation import Reply
from pd_arena.llm.reading.answers import read_answer
from pd_arena.probes.distilling import distilled_rule, table_of
from pd_arena.probes.fidelity import Play, validate
from pd_arena.probes.questions import Finding
from pd_arena.probes.requests import CheckRequest, ProbeRequest, questions_of
from pd_arena.probes.situations import situations
from tests.support.model_server import Received
from tests.support.secret_players import careful_reader

AGENT = LlmAgent(name="Ada", role="a player", goal="Earn points", backstory="You are new.")


def script(request, **fields):
    return request(agent="ada", **fields).script(AGENT, "m")


def chance(rule, own, other):
    return rule.states[rule.state_after(own, other)].cooperate


def copy_of(rule, depth):
    probe = script(ProbeRequest, depth=depth)
    moves = ("DC"[int(chance(rule, each.view.own, each.view.other))] for each in questions_of(probe))
    return distilled_rule(table_of(probe, {n: Finding(move, None, False) for n, move in enumerate(moves, 1)}))


WITHIN_REACH = [(POLICIES[name], 1) for name in ("TFT", "STFT", "WSLS", "GRIM")] + [(TF3T, 3)]
COPIES = [(rule, copy_of(rule, depth)) for rule, least in WITHIN_REACH for depth in range(least, 4)]


@pytest.mark.parametrize(("depth", "openings", "total"), [(1, 5, 13), (2, 21, 53), (3, 85, 213)])
def test_every_history_is_asked_as_an_opening_and_after_both_pasts(depth, openings, total):
    asked = situations(depth, tests_grudge=True)
    assert sum(each.past == "opening" for each in asked) == openings
    assert len({each.moves for each in asked}) == total


@given(st.lists(st.sampled_from(OUTCOMES), max_size=30).map("".join))
def test_a_copy_of_a_rule_within_its_reach_agrees_with_it_on_any_history(history):
    for rule, copy in COPIES:
        assert chance(copy, history[::2], history[1::2]) == chance(rule, history[::2], history[1::2])


def test_samples_of_one_state_pool():
    probe = script(ProbeRequest, depth=1, samples=2)
    findings = {n: Finding("D" if n == 2 else "C", None, False) for n in range(1, 27)}
    table = table_of(probe, findings)
    assert (table[1].recent, table[1].p_cooperate, table[1].questions) == (["CC"], 0.5, [2, 15])
    assert chance(distilled_rule(table), "C", "C") == 0.75


@pytest.mark.parametrize(
    ("rule", "play", "fidelity", "baseline", "explained"),
    [
        ("TFT", Play("CDCC", "DCDC", "CDCC"), 0.75, 0.75, False),
        ("TFT", Play("CCCC", "DCDC", "CDCD"), 1, 0.5, None),  # noise changed what was played, not chosen
        ("RANDOM", Play("CCCD", "CCCC", "CCCD"), 0.5, 0.75, False),
        ("ALLC", Play(*["C" * 99 + "D"] * 3), 0.99, 0.99, False),  # high, and no better than guessing
    ],
)
def test_fidelity_beside_its_baseline(rule, play, fidelity, baseline, explained):
    found = validate(POLICIES[rule], 1, [play], 1)
    assert (found.fidelity, found.baseline, found.explained) == (fidelity, baseline, explained)


@pytest.mark.parametrize(
    ("game", "per_history"),
    [
        ({}, 12),
        ({"framing": "neutral", "shuffle_options": True, "window": 2}, 12),
        ({"labels": ["Share", "Take"], "memory": "summary", "payoffs": {"sucker": -2.5}}, 12),
        ({"memory": "full", "framing": "business"}, 12),
        ({"memory": "none"}, 5),
        ({"announce_horizon": True, "rounds": 1}, 7),
        ({"prompt": "{history}"}, 5),
    ],
)
def test_a_check_asks_only_what_its_prompt_shows(game, per_history):
    check = script(CheckRequest, game=game, samples=4)
    questions = questions_of(check)
    assert len(questions) == 4 * per_history
    for each in questions:
        request = Received("openai", "", {}, {"messages": [{"role": "user", "content": each.prompt}]}, 0)
        reply = Reply(text=careful_reader(request))
        reading = read_answer(reply, form=each.form, labels=check.game.move_labels, question=each.text)
        assert reading.value == each.expected and "Choose your action" not in each.prompt


def test_questions_keep_their_numbers_because_stored_answers_refer_to_them():
    asked = [
        (each.text, each.expected, each.view.own) for each in questions_of(script(CheckRequest, samples=4))
    ]
    asked += [each.moves for each in situations(3)]
    assert hashlib.sha256(repr(asked).encode()).hexdigest()[:16] == "418e5dd07fd2003f"
    assert (
        hashlib.sha256(repr([each.moves for each in situations(3, True)]).encode()).hexdigest()[:16]
        == "6742601e6a6dbd4e"
    )
