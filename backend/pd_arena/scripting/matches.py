"""`pd_arena.play`, and the match that it returns."""

from collections.abc import Mapping
from contextlib import aclosing
from functools import cached_property, partial
from typing import Any, Literal, Self

import pandas as pd

from pd_arena.agents.entrant import HUMAN, Matchup
from pd_arena.agents.own import Implementation
from pd_arena.errors import Invalid
from pd_arena.game.rules import format_points
from pd_arena.schema import ACTIVE, parse
from pd_arena.scripting import frames
from pd_arena.scripting.agents import GivenAgents
from pd_arena.scripting.designs import AgentLike, plain, word_of
from pd_arena.scripting.following import INTERRUPTED, Start, play_until_stopped
from pd_arena.scripting.functions import Given, functions_for, remember
from pd_arena.scripting.session import StopReason, call, current_settings, progress_bar, show_progress, warn
from pd_arena.services import matches
from pd_arena.services.context import Context
from pd_arena.services.exports import export_match
from pd_arena.services.forks import ForkRequest, fork_match
from pd_arena.services.matches import MatchRequest
from pd_arena.services.streams import watch_match
from pd_arena.settings import Settings
from pd_arena.views.matches import MatchPublic

_SHOWN_ROUNDS = 60


class Match:
    """One match, as it stood when it stopped. It is stored, so the web app shows it too."""

    def __init__(self, settings: Settings, shown: MatchPublic) -> None:
        self._settings, self._shown = settings, shown
        self.id = shown.id
        self.status = shown.status
        self.error = StopReason.of(shown.error)
        self.warnings = shown.warnings
        self.seed = shown.seed
        self.agent_a, self.agent_b = shown.agent_a, shown.agent_b
        self.moves_a, self.moves_b = shown.moves_a, shown.moves_b
        self.score_a, self.score_b = shown.score_a, shown.score_b
        self.usage = shown.usage

    @cached_property
    def rounds(self) -> pd.DataFrame:
        """A row for each round, with the columns of the rounds export."""
        return frames.read_csv(call(self._settings, lambda ctx: export_match(ctx, self.id, "rounds", "csv")))

    @cached_property
    def calls(self) -> pd.DataFrame:
        """A row for each call to a model or a remote agent, with the columns of the calls export."""
        data = call(self._settings, lambda ctx: export_match(ctx, self.id, "calls", "jsonl"))
        return frames.read_jsonl(data, "calls", self._shown.factors)

    def resume(self, agents: Given = None, *, changed_code: bool = False) -> Self:
        """Go on from the last round. The arguments are as for `Run.resume`."""

        async def start(ctx: Context) -> int:
            if (await matches.get_match(ctx, self.id)).status in ACTIVE:  # left by a crash
                await matches.pause_match(ctx, self.id, INTERRUPTED)
            return (await matches.resume_match(ctx, self.id, changed_code=changed_code)).id

        vars(self).update(vars(_play(self._settings, start, self._functions(agents))))
        for table in ("rounds", "calls"):
            vars(self).pop(table, None)
        return self

    def fork(
        self,
        round: int,
        *,
        move_a: Literal["C", "D"] | None = None,
        move_b: Literal["C", "D"] | None = None,
        agent_a: AgentLike | None = None,
        agent_b: AgentLike | None = None,
        llm: str | Mapping[str, Any] | None = None,
    ) -> "Match":
        """Play a new match that shares this one's past, and differs from `round` on by a move, an agent or a model."""
        given = GivenAgents(
            self._settings, functions=self._functions(None), taken={self.agent_a, self.agent_b}
        )
        newcomers = {name: each for name, each in (("agent_a", agent_a), ("agent_b", agent_b)) if each}
        slugs = dict(zip(newcomers, _seats(given, *newcomers.values()), strict=True))
        request = parse(
            ForkRequest, plain({"round": round, "move_a": move_a, "move_b": move_b, "llm": llm} | slugs)
        )

        async def start(ctx: Context) -> int:
            return (await fork_match(ctx, self.id, request, given.definitions)).id

        return _play(self._settings, start, given.functions)

    def _functions(self, given: Given) -> dict[str, Implementation]:
        players = self._shown.players
        own = Matchup(players.a, players.b, self._shown.game, {}).own_agents
        return functions_for((self._settings.database_url, "match", self.id), own, given)

    def __repr__(self) -> str:
        sides = ((self.agent_a, self.score_a, self.moves_a), (self.agent_b, self.score_b, self.moves_b))
        width, more = max(len(self.agent_a), len(self.agent_b)), "…" * (len(self.moves_a) > _SHOWN_ROUNDS)
        lines = [f"Match {self.id}: {self.status}, {len(self.moves_a):,} rounds, seed {self.seed}"]
        lines += [
            f"  {slug:<{width}}  {format_points(score):>6}  {moves[:_SHOWN_ROUNDS]}{more}"
            for slug, score, moves in sides
        ]
        return "\n".join(
            [
                *lines,
                *["  Personas were simulated by their rules."] * self._shown.simulated,
                *filter(None, [self.error]),
            ]
        )


def play(
    a: AgentLike,
    b: AgentLike,
    *,
    game: Mapping[str, Any] | None = None,
    seed: int | None = None,
    llm: str | Mapping[str, Any] | None = None,
    simulate: bool = False,
) -> Match:
    """Play one match between two agents: slugs such as "tft", agents' files, or functions of your own.

    `game` holds settings such as `{"rounds": 20, "noise": 0.05}`. `llm` is the model for personas, and `simulate`
    plays them by their rules. A match that pauses or fails is returned too, with a warning and its `error`.
    """
    given = GivenAgents(current_settings())
    seats = dict(zip(("agent_a", "agent_b"), _seats(given, a, b), strict=True))
    request = parse(
        MatchRequest, plain({**seats, "game": game, "seed": seed, "llm": llm, "simulate": simulate})
    )

    async def start(ctx: Context) -> int:
        return (await matches.start_match(ctx, request, given.definitions)).id

    return _play(given.settings, start, given.functions)


def load_match(match_id: int) -> Match:
    settings = current_settings()
    return Match(settings, call(settings, lambda ctx: matches.get_match(ctx, match_id)))


def _seats(given: GivenAgents, *agents: AgentLike) -> list[str]:
    slugs = given.seats(*map(word_of, agents))
    if HUMAN.slug in slugs:
        raise Invalid("A person plays in the browser. Run `pd-arena serve`, and pick yourself in the Arena.")
    warn(given.warnings)
    return slugs


def _play(settings: Settings, start: Start, functions: Mapping[str, Implementation]) -> Match:
    async def watch(ctx: Context, match_id: int) -> None:
        game = (await matches.get_match(ctx, match_id)).game
        with progress_bar("rounds") as bar:
            async with aclosing(watch_match(ctx, match_id)) as states:
                async for rounds in states:
                    show_progress(bar, rounds, None if game.stop_probability else game.rounds)

    async def work(ctx: Context) -> MatchPublic:
        pause = partial(matches.pause_match, reason=INTERRUPTED)
        match_id, _ = await play_until_stopped(ctx.pinned(), start, watch, pause)
        return await matches.get_match(ctx, match_id)

    match = Match(settings, call(settings, work, functions))
    remember((settings.database_url, "match", match.id), functions)
    stopped = (
        f"Match {match.id} {'has' if match.status == 'failed' else 'is'} {match.status}. {match.error or ''}"
    )
    warn([*match.warnings, *[stopped] * (match.status != "completed")])
    return match
