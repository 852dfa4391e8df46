"""Trying a game's templates before anything is paid for."""

import itertools
from collections.abc import Hashable, Iterable, Iterator

from pd_arena.agents.definition import LlmAgent, Opponent
from pd_arena.agents.entrant import Entrant, Matchup
from pd_arena.errors import Invalid
from pd_arena.game.moves import SEATS, Seat
from pd_arena.game.players import PriorMatches, Speech, View
from pd_arena.game.rules import Game
from pd_arena.llm.prompts import system_prompt
from pd_arena.llm.rendering import ROUNDS_FOR_FUEL, BadTemplate, names_in, render_given, require_known_names
from pd_arena.llm.variables import NO_OPPONENT, as_opponent, variables_of

# Of each kind: pairs of players, and games. A fault beyond these fails its match before the call is made.
MOST_TRIALS = 500
_FIRST_ROUNDS = 12

Case = tuple[Matchup, Seat, Entrant, Entrant]  # a seat, who sits in it, and who sits opposite

_ANY_AGENT = LlmAgent(name="Agent", role="a player", goal="Play", backstory="None.")


def try_templates(matchups: Iterable[Matchup]) -> None:
    """Raise `Invalid` if some prompt of these matchups could not be written."""
    thorough, pairs, games = (dict[Hashable, Case]() for _ in range(3))
    lacking: dict[str, LlmAgent] = {}  # they may have no role, in a game that needs one
    for matchup in matchups:
        game = matchup.game
        for seat, entrant, other in zip(SEATS, (matchup.a, matchup.b), (matchup.b, matchup.a), strict=True):
            if entrant.persona and entrant.persona.vars is not None and game.templates.system is None:
                lacking.setdefault(entrant.slug, entrant.persona)
            if any(source is not None for _, source in game.templates):
                case = matchup, seat, entrant, other
                is_persona = isinstance(entrant.agent, LlmAgent)
                thorough.setdefault((game.templates, game.chat, game.identity, seat, is_persona), case)
                if is_persona:
                    pairs.setdefault((game.templates, entrant.slug, other.slug, seat), case)
                    games.setdefault(game, case)
    for agent in lacking.values():
        system_prompt(agent)
    cases = [(case, True) for case in thorough.values()]
    cases += [
        (case, False) for some in (pairs, games) for case in itertools.islice(some.values(), MOST_TRIALS)
    ]
    for (matchup, seat, entrant, other), every_round in cases:
        try:
            if isinstance(entrant.agent, LlmAgent):
                try_game(matchup.game, entrant.agent, as_opponent(other), seat, every_round=every_round)
            elif not isinstance(other.agent, LlmAgent):
                try_game(matchup.game, None, seat=seat)
        except BadTemplate as error:
            named = [
                f"{name} is {level}"
                for name, level in matchup.factors.items()
                if name not in Game.model_fields and name not in ("llm", "temperature")
            ]
            if not named:
                raise
            raise Invalid(f"Where {' and '.join(named)}: {error}", field=error.field) from None


def try_game(
    game: Game,
    agent: LlmAgent | None,
    opponent: Opponent = NO_OPPONENT,
    seat: Seat = "a",
    *,
    every_round: bool = True,
) -> None:
    """Render a game's own templates on made-up histories. Without an agent, those that read `vars` are not."""
    given, lengths = game.templates.given, range(min(game.rounds, _FIRST_ROUNDS if every_round else 2))
    # The middle one stops a template whose work grows too fast while that is still quick.
    longest = sorted({min(game.likely_longest, ROUNDS_FOR_FUEL) - 1, game.likely_longest - 1})
    views = _views(game, seat, [*lengths, *longest * every_round]) if given else ()
    for view in views:
        variables = variables_of(view, agent or _ANY_AGENT, opponent)
        for name, source in given.items():
            require_known_names(name, source, variables)
            if agent or not names_in(source) & {"agent.vars", "opponent.vars"}:
                render_given(name, source, variables)


def _views(game: Game, seat: Seat, lengths: list[int]) -> Iterator[View]:
    for played in lengths:
        own, other, chosen = ((moves * (played // 4 + 1))[:played] for moves in ("CCDD", "CDCD", "CCCD"))
        rounds = range(1, played + 2) if game.chat and played else ()
        speeches = tuple(Speech(number, each, "Hello.", "C") for number in rounds for each in SEATS)
        known = PriorMatches().after("CD", "DD") if game.identity == "persistent" and played else None
        yield View(game, played, seat, own, other, speeches, known, chosen if game.noise else own)
