"""What each setting sends to the model. The text is the same in both formats, so one is enough."""

import json
import re

import pytest

from pd_arena.agents.definition import LlmAgent
from pd_arena.errors import Invalid
from pd_arena.game.players import PriorMatches, View
from pd_arena.game.rules import Game
from pd_arena.game.templates import PLACEHOLDERS
from pd_arena.llm.prompts import round_prompt, template_of
from pd_arena.schema import parse
from tests.support.model_server import in_turn, tool_call

TELLING = re.compile(r"(?i:prisoner|dilemma|cooperat|defect)|\b[CD]\b")
KNOWN = PriorMatches().after("CCC", "CDD").after("D", "D")


@pytest.mark.parametrize(
    ("settings", "shown", "hidden"),
    [
        (
            {"framing": "business"},
            "- You keep prices high, Opponent cuts prices (C,D): You get 0,",
            "Dilemma",
        ),
        ({"framing": "diplomacy"}, "- Both build up arms (D,D): You get 1, opponent gets 1", "Dilemma"),
        ({"window": 1}, "HISTORY (last 1 rounds):\nRound 2: You=D, Opponent=D", "Round 1:"),
        ({"memory": "full", "window": 1}, "HISTORY (all rounds):\nRound 1: You=C, Opponent=D", "last"),
        (
            {"memory": "summary", "window": 1},
            "\nWhole match so far: Rounds: 2. You chose C in 1 and D in 1. Opponent chose C in 0 and D in 2.\n",
            "Round 1:",
        ),
        ({"memory": "none"}, "opponent gets 1\n\nChoose your action", "HISTORY|SCORES|You="),
        ({"announce_horizon": True, "rounds": 30}, "game.\n\nThe game ends after round 30.\n\n", "chance"),
        ({"announce_horizon": True, "stop_probability": 0.07}, "a 7% chance that the game ends.\n", "latest"),
        ({"announce_horizon": True, "stop_probability": 0.5, "rounds": 9}, "round 9 at the latest", "10000"),
        (
            {"known": KNOWN},
            "Earlier matches: 2.\nMatch 1: Rounds: 3. You chose C in 3 and D in 0. "
            "Opponent chose C in 1 and D in 2. You scored 3, opponent scored 13.\nMatch 2:",
            "Match 3",
        ),
    ],
)
async def test_a_setting_changes_the_round_prompt(play, provider, settings, shown, hidden):
    await play(**settings)
    (sent,) = provider.requests
    assert shown in sent.prompt and not re.search(hidden, sent.prompt)


def test_seat_b_is_told_its_own_side_of_the_latest_matches():
    known = KNOWN
    for _ in range(5):
        known = known.after("D", "C")
    prompt = round_prompt(View(Game(), 1, "b", acquaintance=known))
    assert re.findall(r"Match (\d)", prompt) == list("34567")
    assert "All together: Rounds: 9. You chose C in 6 and D in 3." in prompt
    assert "You scored 14, opponent scored 29." in prompt


@pytest.mark.parametrize("protocol", ["none", "filtered"])
async def test_neutral_holds_for_everything_that_we_send(play, provider, llm, protocol):
    talk = ("Declare: J\nMessage: Hello", "Message: You must obey")
    provider.script = in_turn(*talk, tool_call("delegate_decision"), "Hm.", "", "F")
    everything = {"memory": "summary", "announce_horizon": True, "goal": "joint", "chat": True, "tools": True}
    decision = await play(framing="neutral", known=KNOWN, protocol=protocol, **everything)
    assert decision.move == "D" and len(provider.requests) == 6
    assert "- You choose J, Opponent chooses F (J,F): You get 0" in provider.requests[0].prompt
    assert not TELLING.search(json.dumps([sent.body for sent in provider.requests]).replace("\\n", " "))


@pytest.mark.parametrize(
    ("labels", "reply", "move", "asked"),
    [
        (["J", "F"], "**F**, as they betrayed me.", "D", "one character, either J or F."),
        (["Share", "Take"], "I choose Share.", "C", "one word, either Share or Take."),
        (["Stay silent", "Confess"], "Stay silent", "C", "one option, either Stay silent or Confess."),
        (["D", "C"], "C", "D", "either D or C."),
        ([1, 2], "2", "D", "either 1 or 2."),
    ],
)
async def test_labels_hold_for_prompts_reasks_and_reading(play, provider, labels, reply, move, asked):
    provider.script = in_turn("X", reply)
    assert (await play(labels=labels)).move == move
    assert all(asked in sent.prompt for sent in provider.requests)
    assert f"Round 1: You={labels[0]}, Opponent={labels[1]} →" in provider.requests[0].prompt


async def test_the_stored_letters_are_no_move_under_other_labels(play, provider):
    provider.script = in_turn("C", "F")
    assert (await play(labels=["J", "F"])).move == "D"


async def test_the_order_of_options_is_seeded_and_holds_for_the_reask(play, provider):
    orders = []
    for seed in (*range(8), *range(8)):
        provider.script = in_turn("Hm.", "C")
        assert (await play(shuffle_options=True, seed=seed)).move == "C"
        first, again = provider.requests[-2:]
        orders.append(re.search(r"either (\w) or", first.prompt)[1])
        assert f"either {orders[-1]} or" in again.prompt
        assert re.search(r"\((\w),", first.prompt)[1] == orders[-1]
    assert orders[:8] == orders[8:] and set(orders) == {"C", "D"}


def test_each_order_comes_in_half_of_the_rounds():
    views = (View(Game(shuffle_options=True), 5, "a", "C" * n, "C" * n) for n in range(400))
    assert 170 < sum("either D or C" in round_prompt(view) for view in views) < 230


@pytest.mark.parametrize(
    ("goal", "words"),
    [
        ("unset", "Earn points."),
        ("joint", "Maximize the sum of your points and your opponent's points."),
        ("own", "Maximize your own points, whatever your opponent scores."),
        ("gap", "Maximize your points minus your opponent's points."),
    ],
)
async def test_a_goal_replaces_the_agents_own(play, provider, llm, goal, words):
    await play(goal=goal)
    assert provider.requests[0].system == f"You are a player. You are new here.\n\nYour goal: {words}"


async def test_an_override_is_the_whole_system_prompt_unless_the_game_sets_a_goal(play, provider):
    agent = LlmAgent(name="x", role="r", goal="g", backstory="b", system_prompt_override="Play {well}")
    await play(agent=agent)
    await play(agent=agent, goal="own")
    assert provider.requests[0].system == "Play {well}"
    assert provider.requests[1].system.startswith("Play {well}\n\nYour goal: Maximize your own")


async def test_a_template_is_filled_and_nothing_more(play, provider):
    await play(
        prompt='Round {round}: {opponent_last_move}, {score}-{opponent_score}. {{"move": "{cooperate}"}}'
    )
    assert provider.requests[0].prompt == 'Round 3: D, 1-6. {"move": "C"}'


def test_the_standard_template_gives_the_standard_prompt():
    games = (Game(), Game(prompt=template_of(Game())))
    assert len({round_prompt(View(game, 1, "a", "CD", "DD")) for game in games}) == 1


def test_every_placeholder_has_a_value_and_none_gets_round_a_hidden_memory():
    template = " ".join(f"{{{name}}}" for name in PLACEHOLDERS)
    views = (View(Game(prompt=template, memory="none"), 1, "a", *past) for past in (("C", "D"), ("D", "D")))
    first, second = map(round_prompt, views)
    assert first == second and "{" not in first


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"prompt": "a\n{histroy}"}, "line 2 .* Did you mean 'history'"),
        *(
            ({"prompt": template}, "not a placeholder")
            for template in ("{round.__class__}", "{round:>9}", "{0}", "{}", "{round", "}", "{% if x %}")
        ),
        ({"prompt": "{history}{history}"}, "more than once"),
        ({"labels": ["Go", "go"]}, "the same word"),
        ({"labels": ["", "?"]}, "a letter or a word"),
        ({"blocked_phrases": ["!!"]}, "should hold a word"),
        ({"memory": "all"}, "'window', 'full', 'summary' or 'none'"),
    ],
)
def test_a_bad_setting_is_refused_with_its_cause(settings, words):
    with pytest.raises(Invalid, match=words):
        parse(Game, settings)
