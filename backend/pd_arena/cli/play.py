"""`pd-arena play` and `pd-arena resume-match`."""

import asyncio
import json
from collections.abc import Iterator, Sequence
from contextlib import aclosing, suppress
from typing import Any

from rich.text import Text

from pd_arena.agents.entrant import Entrant
from pd_arena.agents.slugs import slugify
from pd_arena.agents.yaml_reader import load_yaml
from pd_arena.cli.agent_files import seat_agents
from pd_arena.cli.running import own_context, run_command
from pd_arena.cli.terminal import console, describe_usage, one_line, percent, say, say_stopped, warn
from pd_arena.errors import Conflict, Invalid
from pd_arena.game.rules import format_points
from pd_arena.schema import ACTIVE, Reason, parse
from pd_arena.scripting.agents import Definitions, GivenAgents
from pd_arena.services import matches
from pd_arena.services.context import Context
from pd_arena.services.matches import MatchRequest
from pd_arena.services.streams import MatchStreams
from pd_arena.settings import load_settings
from pd_arena.views.matches import MatchPublic
from pd_arena.views.rounds import Round, SeatRound

_COLOURS = {"C": "bold dodger_blue2", "D": "bold dark_orange"}
_INTERRUPTED = Reason(
    code="interrupted", message="The command that was playing it was stopped. Resume to go on."
)


def game_settings(text: str | None, rounds: int | None) -> dict[str, Any]:
    """The game that --game and --rounds describe."""
    try:
        settings = load_yaml(text.encode()) if text else {}
    except Invalid:
        settings = None  # the reader's advice is about files
    if not isinstance(settings, dict):
        raise Invalid("Write --game as '{noise: 0.05, window: 5}': in quotes, with a space after each colon.")
    return settings if rounds is None else {**settings, "rounds": rounds}


def model_option(llm: str | None, max_output_tokens: int | None) -> str | dict[str, Any] | None:
    """The model that --llm and --max-output-tokens describe."""
    if max_output_tokens is None:
        return llm
    return {"model": llm or load_settings().default_llm, "max_output_tokens": max_output_tokens}


def play(a: str, b: str, options: dict[str, Any], as_json: bool) -> None:
    slugs, given = seat_agents(a, b)
    request = parse(MatchRequest, {"agent_a": slugs[0], "agent_b": slugs[1], **options})

    async def command() -> int:
        async with own_context(given.functions) as ctx:
            return await _watch(ctx, await matches.start_match(ctx, request, given.definitions), as_json)

    run_command(command())


def resume(match_id: int, as_json: bool, functions: Sequence[str] = (), changed_code: bool = False) -> None:
    _, given = seat_agents(*functions)

    async def command() -> int:
        async with own_context(given.functions) as ctx:
            match = await matches.get_match(ctx, match_id)
            if match.status in ACTIVE:  # left by a crash, or in other hands
                await matches.pause_match(ctx, match_id, _INTERRUPTED)
            return await _watch(
                ctx, await matches.resume_match(ctx, match_id, changed_code=changed_code), as_json
            )

    run_command(command())


def slug_of(word: str, definitions: Definitions, taken: set[str]) -> str:
    """The slug of the agent that a word names. A file's is added to `definitions`."""
    given = GivenAgents(load_settings(), definitions, taken=set(map(slugify, taken)))
    return seat_agents(word, given=given)[0][0]


async def _watch(ctx: Context, match: MatchPublic, as_json: bool) -> int:
    title, players = f"Match {match.id}", match.players
    if not as_json:
        say(f"{title}: {_title(players.a)} against {_title(players.b)}, seed {match.seed}")
    warn(warned := match.warnings)
    own = [each.own for each in (players.a, players.b) if each.own and each.slug not in ctx.settings.agents]
    files = dict.fromkeys(f" FILE.py:{each.function}" for each in own if each.source_hash)
    go_on = f"To go on: pd-arena resume-match {match.id}{''.join(files)}"
    try:
        async with aclosing(MatchStreams.of(ctx).follow(match.id, match.rounds_played)) as messages:
            async for text in messages:
                message = json.loads(text)
                if message["type"] == "round" and not as_json:
                    _show_round(Round.model_validate(message))
                elif message.get("status") in ("paused", "waiting"):
                    break
    except (asyncio.CancelledError, SystemExit, OSError):
        # Paused, or the next server to start would go on spending unasked.
        with suppress(Conflict):
            await matches.pause_match(ctx, match.id, _INTERRUPTED)
            say_stopped(title, "paused", None, go_on)
        raise
    match = await matches.get_match(ctx, match.id)
    if as_json:
        print(match.model_dump_json(indent=2))
    else:
        say(_summary(match))
    warn(warning for warning in match.warnings if warning not in warned)
    if match.status != "completed":
        say_stopped(title, match.status, match.error, go_on)
    return int(match.status != "completed")


def _title(player: Entrant) -> str:
    how = (
        " (simulated by its rule)" if player.simulated else f" ({player.model.model})" if player.model else ""
    )
    return one_line((player.agent or player).name + how)


def _show_round(played: Round) -> None:
    def move(side: SeatRound) -> Text:
        return Text.assemble((side.move, _COLOURS[side.move]), "*" if side.chosen != side.move else " ")

    scores = f"{format_points(played.a.score):>6} : {format_points(played.b.score)}"
    console().print(Text.assemble(f"Round {played.number:<5} ", move(played.a), " ", move(played.b), scores))
    for note in (*_notes("A", played.a), *_notes("B", played.b)):
        say(f"    {one_line(note)}", style="dim")


def _notes(seat: str, side: SeatRound) -> Iterator[str]:
    """What came with a model's move, in the order in which it came."""
    if side.message:
        yield f"{seat} wrote{' (blocked)' * bool(side.blocked)}: {side.message}"
    if side.tool_attempts:
        yield f"{seat} tried: {', '.join(attempt.name for attempt in side.tool_attempts)}"
    if side.reasoning:
        yield f"{seat}{' (asked again)' * side.reasked}: {side.reasoning}"


def _summary(match: MatchPublic) -> str:
    sides = (
        (match.players.a, match.score_a, match.metrics.a),
        (match.players.b, match.score_b, match.metrics.b),
    )
    lines = [
        f"{_title(player)}: {format_points(score)} point{'s' * (score != 1)}, "
        f"cooperated in {percent(metrics['cooperation'] or 0)} of rounds"
        for player, score, metrics in sides
        if match.rounds_played
    ]
    if match.game.noise:
        lines.append("* marks a move that noise flipped.")
    if match.usage.calls or match.usage.unconfirmed_calls:
        lines.append(describe_usage(match.usage))
    return "\n".join(["", *lines])
