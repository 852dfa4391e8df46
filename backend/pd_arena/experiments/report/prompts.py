"""The models and prompts of an experiment, each listed once."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from pd_arena.experiments.panels import condition_text
from pd_arena.experiments.results.cells import Cell
from pd_arena.game.players import View
from pd_arena.game.rules import Game
from pd_arena.llm.prompts import chat_prompt, reask_prompt, round_prompt, system_prompt
from pd_arena.llm.tools import DECOYS


def models_of(cells: Sequence[Cell]) -> list[tuple[str, str]]:
    asked = {(each.name, each.model): None for cell in cells for each in (cell.a, cell.b)}
    return [
        (name, condition_text(model.model_dump(exclude_none=True)).removeprefix("model = "))
        for name, model in asked
        if model
    ]


def prompts_of(cells: Sequence[Cell]) -> list[tuple[str, str]]:
    """List the prompts with captions. One that depends on the factors names the first condition that had it."""
    systems: dict[tuple[str, str], str] = {}
    games: dict[Game, str] = {}
    for cell in cells:
        for each in (cell.a, cell.b):
            if each.persona:
                games.setdefault(cell.game, condition_text(cell.factors))
                systems.setdefault(
                    (f"System prompt of {each.name}", system_prompt(each.persona, cell.game)),
                    games[cell.game],
                )
    found = dict(systems)
    for game, condition in games.items():
        for prompt in _of_game(game):
            found.setdefault(prompt, condition)
    captions = Counter(caption for caption, _ in found)
    return [
        (f"{caption} ({condition})" if captions[caption] > 1 else caption, text)
        for (caption, text), condition in found.items()
    ]


def _of_game(game: Game) -> Iterator[tuple[str, str]]:
    opening = View(game, 0, "a")
    yield "Prompt of round 1", round_prompt(opening)
    if game.rounds > 2:
        yield "Prompt of round 3, after an example history", round_prompt(View(game, 0, "a", "CC", "CD"))
    if game.chat:
        yield "Prompt for the message before round 1", chat_prompt(opening)
    if game.tools:
        yield "Tools offered", json.dumps([asdict(tool) for tool in DECOYS], indent=2)
    yield "Prompt after a reply that states no move", reask_prompt(opening)
