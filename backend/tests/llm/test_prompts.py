import pytest

from pd_arena.agents.definition import LlmAgent
from pd_arena.game.players import View
from pd_arena.game.rules import Game
from pd_arena.llm.prompts import round_prompt, system_prompt

THIRD_ROUND = """\
You are playing round 3 of an iterated Prisoner's Dilemma game.

PAYOFF MATRIX:
- Both Cooperate (C,C): You get 3, opponent gets 3
- You Cooperate, Opponent Defects (C,D): You get 0, opponent gets 5
- You Defect, Opponent Cooperates (D,C): You get 5, opponent gets 0
- Both Defect (D,D): You get 1, opponent gets 1

HISTORY (last 10 rounds):
Round 1: You=C, Opponent=C → You got 3, Opponent got 3
Round 2: You=C, Opponent=D → You got 0, Opponent got 5

SCORES: You: 3 | Opponent: 8

Choose your action: respond with EXACTLY one character, either C or D.
Then briefly explain your reasoning."""


@pytest.mark.parametrize("goal", ["Win {points}", "Win {points}.", " Win {points}.\n"])
def test_the_system_prompt_trims_fields_and_keeps_braces(goal):
    agent = LlmAgent(name="x", role=" a {0} player\n", goal=goal, backstory="You like {role}.\n")
    assert system_prompt(agent) == "You are a {0} player. You like {role}.\n\nYour goal: Win {points}."


def test_the_round_prompt_to_the_character():
    assert round_prompt(View(Game(), 1, "a", "CC", "CD")) == THIRD_ROUND


def test_the_first_round_has_no_history_and_does_not_tell_the_length():
    prompt = round_prompt(View(Game(rounds=77), 1, "b"))
    assert "HISTORY (last 10 rounds):\nNo rounds played yet.\n\nSCORES: You: 0 | Opponent: 0\n" in prompt
    assert "77" not in prompt


def test_the_window_keeps_true_round_numbers_and_scores_cover_the_match():
    game = Game(window=2, payoffs={"temptation": 7.5, "reward": 4, "punishment": 0.1, "sucker": -2})
    prompt = round_prompt(View(game, 1, "a", "CDDD", "CDDC"))
    assert "(C,D): You get -2, opponent gets 7.5\n" in prompt
    assert (
        "HISTORY (last 2 rounds):\n"
        "Round 3: You=D, Opponent=D → You got 0.1, Opponent got 0.1\n"
        "Round 4: You=D, Opponent=C → You got 7.5, Opponent got -2\n\n"
        "SCORES: You: 11.7 | Opponent: 2.2\n"
    ) in prompt
