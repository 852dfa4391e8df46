import itertools

import pytest

from pd_arena.agents.definition import ModelChoice
from pd_arena.agents.entrant import HUMAN, Matchup
from pd_arena.agents.roster import default_agents
from pd_arena.experiments.design import Design
from pd_arena.experiments.estimate import LIVE_ROUND_SECONDS, Load, estimate
from pd_arena.experiments.expansion import expand
from pd_arena.experiments.forecast import CallSample, Habits, habits_of
from pd_arena.game.players import View
from pd_arena.game.rules import Game
from pd_arena.llm.prompts import round_prompt, system_prompt
from pd_arena.settings import Settings

ROSTER = default_agents()
STEADY = Habits(recorded_calls=1, fixed_tokens=1000, tokens_a_character=0, output_tokens=100, seconds=2)


def expected(habit=STEADY, settings=None, **fields):
    design = Design(**{"agents": ["selfish"], "opponents": ["tft"], "replicates": 20, **fields})
    prices = {"m": {"input": 1, "output": 10}}
    chosen = Settings(_env_file=None, prices=prices, **{"concurrency": 10, **(settings or {})})
    matchups = expand(design, ROSTER, "m")
    habits = {model: habit for matchup in matchups for model in matchup.models}
    return estimate(chosen, [Load(matchup, design.replicates) for matchup in matchups], habits, 10)


def test_a_case_worked_by_hand():
    found = expected()
    assert (found.matches, found.rounds, found.calls) == (20, 2000, 2000)
    assert found.cost_usd == pytest.approx(2000 * (1000 * 1 + 100 * 10) / 1e6)
    assert found.max_cost_usd == pytest.approx(2000 * (1000 * 1 + 512 * 10) / 1e6)


@pytest.mark.parametrize(
    ("fields", "calls", "seconds"),
    [
        ({}, 2000, 400),  # two waves of ten matches, each of 100 rounds at 2 s
        ({"replicates": 1}, 100, 200),  # rounds take turns, however much room there is
        ({"replicates": 11}, 1100, 400),
        ({"opponents": ["selfish"]}, 4000, 800),
        ({"settings": {"calls_per_minute": 60}}, 2000, 2000),
        ({"game": {"stop_probability": 0.25}}, 80, 16),
        ({"game": {"stop_probability": 0.5, "rounds": 2}}, 30, 6),
        ({"game": {"stop_probability": 1}}, 20, 4),
        ({"game": {"chat": True}}, 4000, 800),
        ({"game": {"chat": True}, "opponents": ["selfish"], "replicates": 1}, 400, 600),
        ({"game": {"identity": "persistent"}}, 2000, 4000),
    ],
)
def test_calls_and_time(fields, calls, seconds):
    found = expected(**fields)
    assert (found.calls, found.hours * 3600) == (calls, pytest.approx(seconds))


def test_one_unknown_price_leaves_the_total_unknown():
    found = expected(factors={"llm": ["m", "unheard-of", "ollama/small"]})
    assert found.cost_usd is None
    assert [model.cost_usd for model in found.models] == [pytest.approx(4), None, 0]


def test_no_model_costs_nothing():
    found = expected(simulate=True)
    assert (found.matches, found.calls, found.cost_usd, found.models) == (20, 0, 0, [])


@pytest.mark.parametrize(
    "game", [{}, {"rounds": 3}, {"memory": "full", "rounds": 200}, {"stop_probability": 0.1}]
)
def test_the_prompt_is_measured_over_the_whole_match(game):
    played = Design(agents=["selfish"], game=game).game
    system = len(system_prompt(ROSTER["selfish"], played))
    characters = sum(
        (1 - played.stop_probability) ** past
        * (system + len(round_prompt(View(played, 0, "a", *["C" * past] * 2))))
        for past in range(min(played.rounds, 200))
    )
    found = expected(Habits(0, 0, 1, 1, 1), game=game, replicates=1)
    assert found.input_tokens == pytest.approx(characters, rel=0.02)


def test_many_conditions_cost_what_each_does_alone():
    by_length = Habits(0, 0, 1, 1, 1)
    levels = {"rounds": [2, 30, 400], "window": [1, 9, 119, 120, 300], "framing": ["named", "business"]}
    alone = sum(
        expected(by_length, game=dict(zip(levels, game, strict=True))).input_tokens
        for game in itertools.product(*levels.values())
    )
    assert expected(by_length, factors=levels).input_tokens == pytest.approx(alone, rel=0.005)


def sample(characters, tokens, said=20, thought=False):
    return CallSample(characters, tokens, said, seconds=3, thought=thought, reask=False)


def test_a_short_trial_predicts_longer_prompts():
    habit = habits_of(ModelChoice(model="m"), [sample(900, 270), sample(1000, 310), sample(1100, 350)])
    assert (habit.input_tokens(2000), habit.output_tokens, habit.seconds) == (pytest.approx(710), 20, 3)


def test_plain_replies_do_not_predict_thinking_ones():
    thinker = ModelChoice(model="m", reasoning_effort="high")
    assert habits_of(thinker, [sample(900, 270)]).recorded_calls == 0
    assert habits_of(thinker, [sample(900, 270), sample(900, 270, 700, thought=True)]).output_tokens == 700


def test_a_provider_that_reports_no_usage_still_gives_its_latency():
    habit = habits_of(ModelChoice(model="m", max_output_tokens=5), [sample(990, None, None)])
    assert (habit.input_tokens(990), habit.output_tokens, habit.seconds) == (pytest.approx(300), 5, 3)


def test_a_player_with_neither_a_rule_nor_a_model_is_free_and_not_timed_as_a_batch():
    matchup = Matchup(HUMAN, HUMAN, Game(rounds=100), {})
    found = estimate(Settings(_env_file=None), [Load(matchup, 20)], {}, 10)
    assert (matchup.runs_in_batch, found.calls, found.cost_usd) == (False, 0, 0)
    assert found.hours * 3600 == pytest.approx(2 * 100 * LIVE_ROUND_SECONDS)
