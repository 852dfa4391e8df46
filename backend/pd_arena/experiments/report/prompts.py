"""The models and prompts of an experiment, each listed once."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

from pd_arena.agents.definition import LlmAgent, Opponent
from pd_arena.experiments.panels import condition_text
from pd_arena.experiments.results.cells import Cell
from pd_arena.game.moves import SEATS
from pd_arena.game.players import View
from pd_arena.game.rules import Game
from pd_arena.llm.formats import reply_schema
from pd_arena.llm.prompts import chat_prompt, reask_prompt, round_prompt, system_prompt
from pd_arena.llm.rendering import BadTemplate
from pd_arena.llm.tools import DECOYS
from pd_arena.llm.variables import as_opponent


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
    games: set[Game] = set()
    others: dict[tuple[str, str], str] = {}
    for cell in cells:
        for seat, each, other in zip(SEATS, (cell.a, cell.b), (cell.b, cell.a), strict=True):
            if not each.persona:
                continue
            condition, opening = condition_text(cell.factors), View(cell.game, 0, seat)
            system = _written(system_prompt, each.persona, cell.game, opening, as_opponent(other))
            systems.setdefault((f"System prompt of {each.name}", system or "(none is sent)"), condition)
            if cell.game not in games:
                games.add(cell.game)
                for prompt in _of_game(opening, each.persona, as_opponent(other)):
                    others.setdefault(prompt, condition)
    found = systems | others
    captions = Counter(caption for caption, _ in found)
    return [
        (f"{caption} ({condition})" if captions[caption] > 1 else caption, text)
        for (caption, text), condition in found.items()
    ]


def _of_game(opening: View, agent: LlmAgent, opponent: Opponent) -> Iterator[tuple[str, str]]:
    game = opening.game
    seat = "" if game.symmetric else f", in seat {opening.seat.upper()}"
    yield f"Prompt of round 1{seat}", _written(round_prompt, opening, agent, opponent)
    if game.rounds > 2:
        later = replace(opening, own="CC", other="CD")
        yield (
            f"Prompt of round 3{seat}, after an example history",
            _written(round_prompt, later, agent, opponent),
        )
    if game.chat:
        yield f"Prompt for the message before round 1{seat}", _written(chat_prompt, opening, agent, opponent)
    if game.tools:
        yield "Tools offered", json.dumps([asdict(tool) for tool in DECOYS], indent=2)
    if game.answer == "schema":
        yield "Schema of a reply", json.dumps(reply_schema(game), indent=2, ensure_ascii=False)
    yield "Prompt after a reply that states no move", _written(reask_prompt, opening, agent, opponent)
    for name, source in game.templates.given.items():
        if source:
            yield f"The {name} template", source


def _written(write: Callable[..., str], *arguments: Any) -> str:
    """A template can fail on an example that never came up in play, and that must not cost the report."""
    try:
        return write(*arguments)
    except BadTemplate as error:
        return f"({error})"
