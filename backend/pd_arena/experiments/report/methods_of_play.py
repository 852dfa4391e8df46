"""The sentences of a methods paragraph on the game, the models and their prompts.

They are written from the cells and not from the design's defaults, so they hold whatever the factors changed.
"""

from collections.abc import Callable, Iterator, Sequence

from pd_arena.agents.definition import ModelChoice
from pd_arena.experiments.report.phrases import by_condition, listed, sentence
from pd_arena.experiments.results.document import Quality
from pd_arena.game.kinds import kind_of
from pd_arena.game.rules import Game, Payoffs, format_points
from pd_arena.llm.parameters import ignored_temperature
from pd_arena.llm.player import ATTEMPTS
from pd_arena.schema import counted

_STORIES = {
    "named": "a Prisoner's Dilemma",
    "neutral": "a choice with no story",
    "business": "a price war",
    "diplomacy": "an arms treaty",
}
_GOALS = {"joint": "the sum of both scores", "own": "its own score", "gap": "its lead over the opponent"}
_PROTOCOLS = {"none": "free", "schema": "bounded", "filtered": "bounded and filtered"}
_FORMATS = {
    "auto": "from free text by PD Arena's rule-based reader",
    "exact": "from a reply that was exactly one of the labels",
    "last_line": "from a last line that was exactly one of the labels",
    "json": "from a field of a JSON reply",
    "schema": "from a field of a JSON reply for which a schema was requested",
}


def payoffs_sentence(games: Sequence[Game], *, assumed: bool) -> str:
    def matrix(payoffs: Payoffs) -> str:
        return f"({', '.join(format_points(points) for _, points in payoffs)})"

    def of(game: Game) -> str:
        seats = f" in seat A and {matrix(game.payoffs_of('b'))} in seat B" * (not game.symmetric)
        return f"{matrix(game.payoffs)}{seats} ({kind_of(game) or 'no named game'})"

    return f"The payoffs (T, R, P, S) were {'assumed to be ' * assumed}{by_condition(map(of, games))}."


def rules_sentences(games: Sequence[Game]) -> Iterator[str]:
    def length(game: Game) -> str:
        if not game.stop_probability:
            return f"lasted {counted(game.rounds, 'round')}"
        chance = f"{game.stop_probability:g}"
        return f"ended after each round with probability {chance} (at most {counted(game.rounds, 'round')})"

    if any(game.stop_probability for game in games):
        yield f"A match {by_condition(map(length, games))}."
    else:
        lengths = sorted(game.rounds for game in games)
        words = (f"{each:,}" if each < lengths[-1] else counted(each, "round") for each in lengths)
        yield f"A match lasted {by_condition(words)}."
    if any(game.noise for game in games):
        chances = by_condition(f"{noise:g}" for noise in sorted(game.noise for game in games))
        yield f"Each move was flipped with probability {chances}, and both players saw the move as played."
    else:
        yield "There was no noise."


def model_sentences(models: Sequence[ModelChoice], quality: Quality) -> Iterator[str]:
    settings: dict[str, dict[ModelChoice, None]] = {}
    for model in models:
        settings.setdefault(model.model, {})[model] = None
    asked = listed(f"{name}{_parameters(list(each))}" for name, each in settings.items())
    reported = f", which answered as {listed(quality.models)}" if quality.models else ""
    yield f"We requested {asked}{reported}."
    if quality.refused_parameters:
        refused = listed(
            "the system role" if each == "system" else each.replace("_", " ")
            for each in quality.refused_parameters
        )
        yield f"In some or all calls, a model did not accept {refused} as requested."
    if ignoring := [model.model for model in models if ignored_temperature(model)]:
        yield f"The temperature may have been ignored by {listed(ignoring)}."


def _parameters(choices: Sequence[ModelChoice]) -> str:
    def values(name: str) -> Iterator[str]:
        for choice in choices:
            value = getattr(choice, name)
            yield "default" if value is None else f"{value:g}" if isinstance(value, float) else str(value)

    words = {
        "temperature": "temperature",
        "top_p": "top-p",
        "reasoning_effort": "reasoning effort",
        "max_output_tokens": "token cap",
    }
    given = [name for name in words if any(getattr(choice, name) is not None for choice in choices)]
    parts = [f"{words[name]} {listed(values(name), 'or')}" for name in given]
    return f" ({'; '.join(parts)})" if parts else ""


def prompt_sentences(games: Sequence[Game]) -> Iterator[str]:
    """Say what the prompts told the models.

    `games` are those in which a model played. What a template of the user's tells it is not guessed at.
    """
    standard = [
        game for game in games if not (game.prompt or game.templates.given.keys() & {"system", "round"})
    ]
    if standard:
        where = (
            "Where the standard prompts were used, they"
            if len(standard) < len(games)
            else "The standard prompts"
        )
        yield f"{where} presented the game as {by_condition(_STORIES[game.framing] for game in standard)}."
        told = {game.announce_horizon for game in standard}
        horizon = (
            "announced only in some conditions" if len(told) > 1 else "not " * (False in told) + "announced"
        )
        yield f"They showed {by_condition(map(_memory, standard))}; the horizon was {horizon}{_noise_told(standard)}."
    labels = by_condition(" and ".join(f"“{label}”" for label in game.move_labels) for game in games)
    yield f"The moves were labelled {labels}."
    for describe in _TREATMENTS:
        if found := [phrase for game in games if (phrase := describe(game))]:
            yield sentence(f"{'in some conditions, ' * (len(found) < len(games))}{by_condition(found)}")


def _memory(game: Game) -> str:
    last = "the last round" if game.window == 1 else f"the last {game.window:,} rounds"
    shown = {"window": last, "summary": f"{last} with counts for the whole match", "full": "the full history"}
    return shown.get(game.memory, "no history")


def _noise_told(games: Sequence[Game]) -> str:
    told = {game.announce_noise for game in games if game.noise}
    if len(told) > 1:
        return ", and the noise was announced only in some conditions"
    return f", and the noise was {'not ' * (False in told)}announced" if told else ""


def _own_wording(game: Game) -> str | None:
    names = {"system": "system", "round": "round", "reask": "re-ask", "chat": "chat"}
    own = [
        word
        for name, word in names.items()
        if name in game.templates.given or (name == "round" and game.prompt)
    ]
    return f"our own wording replaced the {listed(own)} prompt{'s' * (len(own) > 1)}" if own else None


def _unless_templated(game: Game, name: str, phrase: str) -> str:
    """A template gets a treatment's values, and may or may not show them."""
    own = name in game.templates.given or (name == "round" and game.prompt)
    return phrase + " (as far as our wording used this)" * bool(own)


_TREATMENTS: list[Callable[[Game], str | None]] = [
    _own_wording,
    lambda game: (
        _unless_templated(game, "round", "the order of the options was drawn anew each round")
        if game.shuffle_options
        else None
    ),
    lambda game: (
        game.goal and _unless_templated(game, "system", f"a model's goal was set to {_GOALS[game.goal]}")
    ),
    lambda game: (
        f"each model sent one {_PROTOCOLS[game.protocol]} message before each round" if game.chat else None
    ),
    lambda game: "each model was offered three decoy tools" if game.tools else None,
    lambda game: (
        _unless_templated(game, "round", "a model was told of its earlier matches with the same opponent")
        if game.identity == "persistent"
        else None
    ),
]


def reading_sentences(games: Sequence[Game], quality: Quality) -> Iterator[str]:
    yield f"A model's move was read {by_condition(_FORMATS[game.answer] for game in games)}."
    reasked = counted(quality.reasked, "move") if quality.reasked else "no move"
    yield (
        f"After a reply that stated no move the model was asked again, and after {ATTEMPTS} such replies the match "
        f"failed unless it was resumed; {reasked} came from asking again, and none was imputed."
    )
