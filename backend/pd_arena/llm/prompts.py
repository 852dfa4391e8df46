"""The system prompt and the round prompt."""

from pd_arena.agents.definition import LlmAgent
from pd_arena.game.payoffs import format_points
from pd_arena.game.players import View
from pd_arena.game.rules import Game

SYSTEM = "You are {role}. {backstory}\n\nYour goal: {goal}."

INSTRUCTION = """\
Choose your action: respond with EXACTLY one character, either C or D.
Then briefly explain your reasoning."""

ROUND = """\
You are playing round {round} of an iterated Prisoner's Dilemma game.

PAYOFF MATRIX:
- Both Cooperate (C,C): You get {reward}, opponent gets {reward}
- You Cooperate, Opponent Defects (C,D): You get {sucker}, opponent gets {temptation}
- You Defect, Opponent Cooperates (D,C): You get {temptation}, opponent gets {sucker}
- Both Defect (D,D): You get {punishment}, opponent gets {punishment}

HISTORY (last {window} rounds):
{history}

SCORES: You: {score} | Opponent: {opponent_score}

{instruction}"""

HISTORY_LINE = "Round {}: You={}, Opponent={} → You got {}, Opponent got {}"
NO_HISTORY = "No rounds played yet."
REASK = "Your reply did not state one move for round {round}.\n\n{instruction}"


def system_prompt(agent: LlmAgent, game: Game | None = None) -> str:
    return SYSTEM.format(role=agent.role, backstory=agent.backstory, goal=agent.goal.removesuffix("."))


def round_prompt(view: View, agent: LlmAgent | None = None) -> str:
    payoffs = view.game.payoffs
    lines = [
        HISTORY_LINE.format(
            index + 1,
            own := view.own[index],
            other := view.other[index],
            format_points(payoffs.payoff(own, other)),
            format_points(payoffs.payoff(other, own)),
        )
        for index in range(max(len(view.own) - view.game.window, 0), len(view.own))
    ]
    return ROUND.format(
        round=view.round,
        window=view.game.window,
        history="\n".join(lines) or NO_HISTORY,
        score=format_points(payoffs.score(view.own, view.other)),
        opponent_score=format_points(payoffs.score(view.other, view.own)),
        instruction=INSTRUCTION,
        **{name: format_points(points) for name, points in payoffs},
    )


def reask_prompt(view: View) -> str:
    """It repeats the first instruction, because asking for another format can change the move."""
    return REASK.format(round=view.round, instruction=INSTRUCTION)
