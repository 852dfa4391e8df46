"""Cells and their matches, made without a database."""

import numpy as np

from pd_arena.agents.definition import LlmAgent, PolicyAgent
from pd_arena.agents.entrant import enter
from pd_arena.experiments.results.assembly import assemble
from pd_arena.experiments.results.cells import Cell, Matches
from pd_arena.experiments.results.summary import summarise
from pd_arena.game.batch import Pairing, play_batch
from pd_arena.game.draws import match_seeds
from pd_arena.game.grid import Grid
from pd_arena.game.rules import Game
from tests.support.records import without_noise


def policy(name, alpha=None):
    slug = name.lower() if alpha is None else f"random-{round(alpha * 100)}"
    return enter(slug, PolicyAgent(name=name, policy=name, alpha=alpha), default_llm="m")


def persona(persona_type, simulate=True):
    agent = LlmAgent(name=persona_type, role="r", goal="g", backstory="b", persona_type=persona_type)
    return enter(f"{persona_type}-persona", agent, default_llm="m", simulate=simulate)


def cells_for(pairs, factors=None, first_id=1, **game):
    return [Cell(number, a, b, Game(**game), factors or {}) for number, (a, b) in enumerate(pairs, first_id)]


def play(cell, replicates, seed=1):
    seeds = match_seeds(seed, cell.b.slug, replicates)
    grid = play_batch(cell.game, [Pairing(cell.a.rule, cell.b.rule, seeds)])
    numbers = np.array(replicates)
    return Matches(grid, cell.id * 100_000 + numbers, numbers, seeds)


def written(*games, **more):
    """Matches from texts such as 'CCD/CDD', with ids from 1."""
    grid = Grid.of([without_noise(*game.split("/")) for game in games])
    return Matches(grid, range(1, len(games) + 1), range(len(games)), **more)


def results_of(played):
    played = list(played)
    return assemble([cell for cell, _ in played], {cell.id: summarise(cell, each) for cell, each in played})


def without_ids(value):
    if isinstance(value, dict):
        return {key: without_ids(each) for key, each in value.items() if key not in ("cells", "match")}
    return [without_ids(each) for each in value] if isinstance(value, list) else value
