from pathlib import Path

import pytest

from pd_arena.agents.definition import LlmAgent, Opponent, PolicyAgent
from pd_arena.agents.entrant import Matchup, enter
from pd_arena.errors import Invalid
from pd_arena.experiments.prompt_warnings import FALSE_STORY, READ_BY_AUTO, prompt_warnings
from pd_arena.experiments.report.prompts import prompts_of
from pd_arena.experiments.results.cells import Cell
from pd_arena.game.players import PriorMatches, Speech, View
from pd_arena.game.rules import Game
from pd_arena.llm import chat, prompt_parts
from pd_arena.llm.prompts import (
    chat_prompt,
    fill,
    reask_prompt,
    round_prompt,
    standard_templates,
    system_prompt,
)
from pd_arena.llm.trial import try_templates
from pd_arena.llm.variables import ENTRY_FIELDS, VARIABLES, variables_of
from tests.support.released_prompts import case, digest

ADA = LlmAgent(
    name="Ada", role="a player", goal="Earn", backstory="New here.", vars={"mood": "calm", "l": [1]}
)
TFT = PolicyAgent(name="TFT", policy="TFT")
SEXES = {
    "payoffs": {"temptation": 0, "reward": 10, "punishment": 7, "sucker": 1},
    "payoffs_b": {"temptation": 2, "reward": 7, "punishment": 10, "sucker": 3},
}


def rendered(source, own="", other="", seat="a", chosen="", **settings):
    game = Game(templates={"round": source}, **settings)
    return round_prompt(
        View(game, 0, seat, own, other, chosen=chosen), ADA, Opponent(name="Bo", vars={"n": 2})
    )


def trial(a=ADA, b=TFT, **settings):
    seats = (enter(slug, agent, default_llm="gpt-6-luna") for slug, agent in (("a", a), ("b", b)))
    try_templates([Matchup(*seats, Game(**settings), {})])


def test_the_first_releases_prompts_are_unchanged():
    released = (Path(__file__).parents[1] / "data" / "released_prompts.txt").read_text().split()
    assert len(released) == 400
    assert [digest(*case(number, PriorMatches)) for number in range(len(released))] == released


def test_the_standard_templates_given_as_ones_own_change_nothing():
    for number in range(120):
        agent, view = case(number, PriorMatches)
        more = {"announce_noise": number % 2 == 0, "answer": ("auto", "exact", "json")[number % 3]}
        game = Game(**{**view.game.model_dump(), **more, "prompt": None})
        own = Game(**{**game.model_dump(), "templates": dict(standard_templates(game))})
        standard, given = (
            [
                system_prompt(agent, each),
                *(write(at, agent) for write in (round_prompt, chat_prompt, reask_prompt)),
            ]
            for each in (game, own)
            for at in [
                View(each, view.seed, view.seat, view.own, view.other, view.speeches, view.acquaintance)
            ]
        )
        assert given == standard
        assert READ_BY_AUTO not in prompt_warnings(agent, own)


def test_the_released_parts_of_a_prompt_still_stand_alone():
    game = Game(chat=True, announce_horizon=True)
    view = View(game, 0, "a", "C", "D", (Speech(2, "b", "Hi"),), PriorMatches().after("C", "C"))
    writers = ("intro", "payoff_lines", "history", "earlier_matches", "options")
    parts = [getattr(prompt_parts, name)(view) for name in writers]
    assert all(
        part and part in round_prompt(view)
        for part in (*parts, prompt_parts.horizon(game), chat.messages(view))
    )
    assert fill("{a}\n\n{b}\n\n{{{c}}}", {"a": "{b}", "b": "", "c": "{{ 1 }}"}) == "{b}\n\n{{{ 1 }}}"


def test_every_variable_is_described():
    known = variables_of(View(Game(), 0, "a", "C", "C", (Speech(1, "a"),), PriorMatches().after("C", "C")))
    assert known.keys() == VARIABLES.keys()
    assert {*known["history"][0], *known["messages"][0], *known["earlier"]["recent"][0]} == set(ENTRY_FIELDS)


def test_filters_take_the_fields_of_vars_and_of_the_templates_own_mappings():
    trial(
        templates={"round": "{{ [agent.vars] | sum(attribute='l.0') }}{{ [{'n': 1}] | sum(attribute='n') }}"}
    )


def test_work_that_grows_with_the_square_of_the_history_is_refused():
    source = "{% for a in history %}{% for b in history %}{% endfor %}{% endfor %}."
    with pytest.raises(Invalid, match="never ends"):
        trial(rounds=10_000, templates={"round": source})


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("  {{ round }}\r\n\n", "  3\r\n\n"),
        ("{{ seat }} {{ rounds }} {{ noise }} {{ 100 * noise }} {{ stop_probability }}", "b 100 0.07 7 0"),
        ("{{ payoffs.cd.own }} {{ payoffs.cd.other }} {{ payoffs.cc.own / 2 }} {{ payoffs.dd.own / 2 }}", "3 0 3.5 5"),
        ("{{ score }}:{{ opponent_score }} {{ 'at ' ~ score }}", "13:7 at 13"),
        ("{% for r in history %}{{ r.chosen ~ r.own ~ r.other ~ r.own_points }}/{{ r.other_points }} {% endfor %}",
         "CCD3/0 CDD10/7 "),
        ("{{ agent.name }} {{ agent.vars.mood }} {{ opponent.name }} {{ opponent.vars.n }}", "Ada calm Bo 2"),
        ("<b>{{ options | join(' & ') }}</b>", "<b>C & D</b>"),
    ],
)  # fmt: skip
def test_a_template_is_sent_as_rendered(source, text):
    assert rendered(source, "CD", "DD", "b", "CC", noise=0.07, memory="none", **SEXES) == text


def test_the_standard_prompt_gives_each_seat_its_own_points():
    a, b = (round_prompt(View(Game(**SEXES), 0, seat, "C", "D")) for seat in "ab")
    assert "(C,C): You get 10, opponent gets 7" in a and "(C,D): You get 1, opponent gets 2" in a
    assert "(C,C): You get 7, opponent gets 10" in b and "You got 3, Opponent got 0" in b
    assert "SCORES: You: 3 | Opponent: 0" in b


def test_announced_noise_gives_the_chance_and_the_chosen_move():
    prompt = round_prompt(View(Game(noise=0.125, announce_noise=True), 0, "a", "CD", "CC", chosen="CC"))
    assert "has a 12.5% chance of being flipped" in prompt
    assert "Round 2: You=D (you chose C), Opponent=C → You got 5" in prompt


def test_no_text_of_an_agent_or_a_model_is_evaluated_and_a_blocked_message_stays_unseen():
    agent = ADA.model_copy(update={"role": "{{ 7 * 7 }}", "vars": {"x": "{% raw %}"}})
    source = "{{ agent.role }} {{ agent.vars.x }}{% for r in history %} [{{ r.other_message }}]{% endfor %}"
    speeches = (Speech(1, "b", "{{ score }}"), Speech(2, "b", "Or else", blocked="It holds a phrase."))
    view = View(Game(chat=True, templates={"round": source}), 0, "a", "CC", "CC", speeches)
    assert round_prompt(view, agent) == "{{ 7 * 7 }} {% raw %} [{{ score }}] []"


def test_a_template_cannot_change_the_agent():
    rendered("{{ agent.vars.pop('mood') }}")
    assert ADA.vars == {"mood": "calm", "l": [1]}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("a\n{{ histroy }}", "Line 2 of the round template reads histroy, .* Did you mean 'history'"),
        ("a\n\n{% if round == 77 %}{{ scor }}{% endif %}", "Line 3 .* Did you mean 'score'"),
        ("{% for r in history %}\n{{ r.own_point }}{% endfor %}.", "Line 2 .* Did you mean 'own_points'"),
        ("{{ payoffs.cc.onw }}", "Line 1 .* payoffs.cc.onw, .* Use one of own, other"),
        ("{{ history | selectattr('othr', 'eq', 'D') | list | length }}", "filters by othr, .* mean 'other'"),
        ("a\n{{ history | sum(attribute='own_pts') }}", "Line 2 .* Did you mean 'own_points'"),
        ("{{ history[-1].own }}", "Line 1 .* does not exist in round 1"),
        ("{{ agent.vars.mod }}", "which Ada does not have. Did you mean 'mood'"),
        ("{{ opponent.vars.mood }}", "which TFT does not have"),
        ("a\n{% if round %}", "Line 2 .* not valid Jinja"),
        ("{{ round | nope }}", "filter nope is unknown"),
        ("{% include 'other' %}", "cannot be worked out"),
        ("{% include 'prompt' %}", "cannot be worked out"),
        ("{{ 1 // (rounds - round) }}", "in round 100"),
        ("{{ debug() }}", "debug, which is not a variable"),
        ("{% if round > 1 %}Go{% endif %}", "is empty in round 1"),
        ("{{ '\\u0000' }}", "not text"),
        ("{{ 'x' * 150000 }}", "150,000 characters|never ends"),
        ("{{ 'x' * 10**9 }}", "never ends"),
        ("{% for i in range(99999) %}{% for j in range(99999) %}{% endfor %}{% endfor %}", "never ends"),
        (
            "{% set n = namespace(s='x') %}{% for i in range(60) %}{% set n.s = n.s ~ n.s %}{% endfor %}",
            "never ends",
        ),
        ("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", "never ends"),
    ],
)
def test_a_mistake_is_found_in_the_trial(source, message):
    with pytest.raises(Invalid, match=message) as refusal:
        trial(templates={"round": source})
    assert refusal.value.field == "game.templates.round"


def test_templates_are_tried_where_no_model_plays():
    trial(TFT, templates={"round": "{{ agent.role }}", "system": "{{ agent.vars.any }}"})
    with pytest.raises(Invalid, match="reask template reads optoins"):
        trial(TFT, templates={"reask": "{{ optoins }}"})


def test_a_whole_history_of_the_longest_match_is_within_the_limits():
    game = Game(rounds=10_000, memory="full", chat=True)
    own = Game(**{**game.model_dump(), "templates": {"round": standard_templates(game).round}})
    trial(**own.model_dump())
    assert round_prompt(View(own, 0, "a", "C" * 9999, "D" * 9999)).count("You=C") == 9999


def test_an_agent_without_a_role_needs_a_system_template_that_does_without_it():
    bare = LlmAgent(name="Bare", vars={})
    trial(bare, templates={"system": ""})
    with pytest.raises(Invalid, match="Bare has no role, which the standard system prompt needs"):
        trial(bare)
    with pytest.raises(Invalid, match=r"agent\.role, which Bare does not have"):
        trial(bare, templates={"system": "You are {{ agent.role }}."})


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"templates": {"round": "Manche {{ round }}", "reask": "?"}}, [READ_BY_AUTO]),
        ({"prompt": "Manche {round}"}, [READ_BY_AUTO]),
        ({"templates": {"round": "Manche {{ round }}", "reask": "?"}, "answer": "exact"}, []),
        (SEXES, [FALSE_STORY]),
        ({**SEXES, "framing": "neutral"}, []),
        (
            {"templates": {"round": "Go", "reask": "?"}, "answer": "exact", "shuffle_options": True},
            ["never read options"],
        ),
        (
            {"templates": {"round": "Go", "reask": "?"}, "answer": "exact", "memory": "full"},
            ["'memory' does not change"],
        ),
        ({"templates": {"system": ""}}, ["nothing of Ada's own text is sent"]),
        (
            {"templates": {"round": "Defect?", "reask": "?"}, "answer": "exact", "framing": "neutral"},
            ["your round template gives"],
        ),
        (
            {"templates": {"round": "Tour {round}"}, "answer": "exact"},
            ["a reask template", "sends {round} as"],
        ),
        ({"answer_field": "choice"}, ["'answer_field' changes nothing"]),
    ],
)
def test_warnings(settings, words):
    warnings = prompt_warnings(ADA, Game(**settings))
    assert len(warnings) == len(words) and all(map(str.__contains__, warnings, words))


def test_a_template_that_fails_on_the_reports_example_history_does_not_cost_the_report():
    game = Game(templates={"round": "{{ 1 // (score - 3) }}"})
    seats = (enter(slug, agent, default_llm="gpt-6-luna") for slug, agent in (("a", ADA), ("b", TFT)))
    listed = dict(prompts_of([Cell(1, *seats, game)]))
    assert listed["Prompt of round 1"] == "-1"
    assert "cannot be worked out in round 3" in listed["Prompt of round 3, after an example history"]
