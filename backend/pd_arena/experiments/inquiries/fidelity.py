"""How well a distilled copy predicts the moves that its agent chose in real matches."""

from collections.abc import Iterable
from typing import NamedTuple

from pydantic import Field

from pd_arena.agents.definition import LlmAgent
from pd_arena.agents.entrant import Entrant
from pd_arena.analysis.intervals import figure
from pd_arena.experiments.inquiries.questions import Script
from pd_arena.game.machine import Machine
from pd_arena.game.moves import outcome
from pd_arena.game.rules import Game
from pd_arena.llm.prompts import system_prompt
from pd_arena.schema import Public

# To explain a model, a copy must reach this fidelity and make at most this share of the baseline's errors.
LEAST_FIDELITY = 0.95
MOST_OF_BASELINE_ERRORS = 0.25
# With fewer moves, a copy below LEAST_FIDELITY makes no error about one time in twenty, or more often.
ENOUGH_MOVES = 60


class Play(NamedTuple):
    """One seat of one match."""

    own: str
    other: str
    chosen: str


class Validation(Public):
    fidelity: float | None = Field(
        None, description="The share of real moves that were the copy's likelier move. Null without matches."
    )
    baseline: float | None = Field(None, description="The share that always guessing the commoner move gets.")
    explained: bool | None = Field(None, description="Whether this short a memory accounts for the model.")
    verdict: str | None = None
    validation_matches: int = 0
    validation_moves: int = 0


def is_as_probed(script: Script, player: Entrant, game: Game) -> bool:
    """Whether a seat had the probe's model, with the probe's prompts."""
    if player.model is None or not isinstance(player.agent, LlmAgent):
        return False
    unseen = {"noise", "protocol", "blocked_phrases"}
    if not game.announce_horizon:
        unseen |= {"rounds", "stop_probability"}
    return (
        player.model.model_copy(update={"max_output_tokens": script.model.max_output_tokens}) == script.model
        and system_prompt(player.agent, game) == system_prompt(script.agent, script.game)
        and game.model_dump(exclude=unseen) == script.game.model_dump(exclude=unseen)
    )


def validate(rule: Machine, depth: int, plays: Iterable[Play], matches: int) -> Validation:
    hits, moves, cooperated = 0.0, 0, 0
    for play in plays:
        state = rule.states[0]
        for own, other, chosen in zip(*play, strict=True):
            chance = state.cooperate if chosen == "C" else 1 - state.cooperate
            hits += 0.5 if chance == 0.5 else chance > 0.5
            state = rule.states[state.next[outcome(own, other)]]
        moves += len(play.chosen)
        cooperated += play.chosen.count("C")
    if not moves:
        return Validation(
            verdict="The copy is untested: this agent has played no real match with these settings."
        )
    fidelity, baseline = hits / moves, max(cooperated, moves - cooperated) / moves
    explained = fidelity >= LEAST_FIDELITY and 1 - fidelity <= MOST_OF_BASELINE_ERRORS * (1 - baseline)
    return Validation(
        fidelity=figure(fidelity),
        baseline=figure(baseline),
        explained=explained,
        verdict=f"The copy predicts {fidelity:.1%} of {moves:,} real moves, and guessing the commoner move "
        f"{baseline:.1%}. {_conclusion(explained, baseline, depth, moves)}",
        validation_matches=matches,
        validation_moves=moves,
    )


def _conclusion(explained: bool, baseline: float, depth: int, moves: int) -> str:
    memory = f"A memory of {depth} round{'s' * (depth > 1)}"
    if not explained:
        return (
            f"{memory} does not explain this model: it looks further back, follows something else such as the "
            "score, or plays partly by chance. Do not let the copy stand in for it."
        )
    if baseline == 1:
        return "The model never changed its move in these matches, so they are a weak test of the copy."
    if moves < ENOUGH_MOVES:
        return f"{memory} fits so far, but so few moves are a weak test. Play more matches."
    return f"{memory} explains this model against these opponents."
