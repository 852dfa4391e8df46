import pytest

from pd_arena.agents.definition import LlmAgent, PolicyAgent
from pd_arena.experiments.design import Design
from pd_arena.experiments.expansion import expand
from pd_arena.experiments.warnings import design_warnings, setting_warnings

ROSTER = {
    "plain": LlmAgent(name="Plain", role="a player", goal="Earn points", backstory="You are new."),
    "kind": LlmAgent(name="Kind", role="a player", goal="Cooperate", backstory="You are new."),
    "tft": PolicyAgent(name="TFT", policy="TFT"),
}


def warnings(agents, factors=None, **game):
    design = Design(agents=agents, game=game, factors=factors or {})
    return design_warnings(design, expand(design, ROSTER, "m"))


@pytest.mark.parametrize(
    ("agents", "game", "words"),
    [
        (["tft"], {"framing": "neutral"}, "'framing' changes nothing here, because no model plays"),
        (["tft"], {"factors": {"chat": [False, True]}}, "The factor 'chat' changes nothing"),
        (["plain", "tft"], {"chat": True}, "TFT follows a rule, so it sends no messages"),
        (["plain"], {"protocol": "schema"}, "where 'chat' is off"),
        (["plain"], {"blocked_phrases": ["deal"]}, "where 'protocol' is not filtered"),
        (["plain"], {"window": 3, "memory": "full"}, "'window' changes nothing"),
        (
            ["plain"],
            {"prompt": "{options}?", "answer": "exact", "announce_horizon": True},
            "has no {horizon}",
        ),
        (["plain"], {"prompt": "{options}?"}, "not the standard English ones"),
        (["plain", "tft"], {"payoffs_b": {"temptation": 4}}, "each pair in one order only"),
        (["plain"], {"identity": "persistent"}, "not independent"),
        (["kind"], {"framing": "neutral"}, 'Kind\'s own text gives the game away with "Cooperate"'),
        (["plain"], {"framing": "neutral", "labels": ["C", "D"]}, "'labels' gives the game away"),
        (
            ["plain"],
            {"framing": "neutral", "prompt": "{intro} A dilemma.", "answer": "exact"},
            "your 'prompt' gives",
        ),
    ],
)
def test_one_warning_for_each_cause(agents, game, words):
    (warning,) = warnings(agents, **game)
    assert words in warning


@pytest.mark.parametrize(
    ("agents", "game"),
    [
        (["tft"], {"noise": 0.1}),
        (["plain"], {"noise": 0.1, "announce_noise": True}),
        (["plain", "tft"], {"framing": "neutral", "tools": True}),
        (["kind"], {"framing": "neutral", "goal": "own"}),
        (["plain"], {"framing": "neutral", "prompt": "{intro} {cooperate} or {defect}?", "answer": "exact"}),
    ],
)
def test_settings_that_do_their_job_give_none(agents, game):
    assert warnings(agents, **game) == []


def test_a_lone_match_has_no_earlier_ones():
    (matchup,) = expand(Design(agents=["plain"], game={"identity": "persistent"}), ROSTER, "m")
    (warning,) = setting_warnings(matchup, lone=True)
    assert "changes nothing in a single match" in warning
