"""`pd-arena play` and `pd-arena resume-match`."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any

from rich.text import Text

from pd_arena.agents.entrant import HUMAN, Entrant
from pd_arena.agents.slugs import slugify
from pd_arena.agents.yaml_reader import load_yaml
from pd_arena.cli.agent_files import Definitions, is_file_name, load_agents
from pd_arena.cli.running import own_lab, run_command
from pd_arena.cli.terminal import console, describe_usage, one_line, percent, say, say_stopped, warn
from pd_arena.errors import Conflict, Invalid
from pd_arena.game.payoffs import format_points
from pd_arena.runtime.lab import Lab
from pd_arena.runtime.matches import MatchRequest, start_match
from pd_arena.runtime.streams import MatchStreams
from pd_arena.schema import parse
from pd_arena.settings import load_settings
from pd_arena.store.matches import resume_match, stop_match
from pd_arena.store.status import ACTIVE, Reason
from pd_arena.store.views.matches import MatchPublic, show_match
from pd_arena.store.views.rounds import Round, SeatRound

_COLOURS = {"C": "bold dodger_blue2", "D": "bold dark_orange"}
_INTERRUPTED = Reason(
    code="interrupted", message="The command that was playing it was stopped. Resume to go on."
)


def game_settings(text: str | None, rounds: int | None) -> dict[str, Any]:
    try:
        settings = load_yaml(text.encode()) if text else {}
    except Invalid:
        settings = None  # the reader's advice is about files
    if not isinstance(settings, dict):
        raise Invalid("Write --game as '{noise: 0.05, window: 5}': in quotes, with a space after each colon.")
    return settings if rounds is None else {**settings, "rounds": rounds}


def model_option(llm: str | None, max_output_tokens: int | None) -> str | dict[str, Any] | None:
    if max_output_tokens is None:
        return llm
    return {"model": llm or load_settings().default_llm, "max_output_tokens": max_output_tokens}


def play(a: str, b: str, options: dict[str, Any], as_json: bool) -> None:
    definitions: Definitions = {}
    slugs = [slug_of(word, definitions, {a, b}) for word in (a, b)]
    request = parse(MatchRequest, {"agent_a": slugs[0], "agent_b": slugs[1], **options})

    async def command() -> int:
        async with own_lab() as lab:
            return await _watch(lab, await start_match(lab, request, definitions), as_json)

    run_command(command())


def resume(match_id: int, as_json: bool) -> None:
    async def command() -> int:
        async with own_lab() as lab:
            match = await lab.db.read(show_match, match_id)
            if match.status in ACTIVE:  # left by a crash, or in other hands
                await lab.db.write(stop_match, match_id, "paused", _INTERRUPTED)
            await lab.db.write(resume_match, match_id, lab.home)
            return await _watch(lab, await lab.db.read(show_match, match_id), as_json)

    run_command(command())


def slug_of(word: str, definitions: Definitions, taken: set[str]) -> str:
    if word.lower() == HUMAN.slug:
        raise Invalid("A person plays in the browser. Run `pd-arena serve`, and pick yourself in the Arena.")
    if not is_file_name(word):
        return slugify(word)
    slugs = load_agents(Path(word), definitions, set(map(slugify, taken)))
    if len(slugs) > 1:
        raise Invalid(
            f"{word} holds {len(slugs)} agents, and a seat takes one. Import the file, then use a slug."
        )
    return slugs[0]


async def _watch(lab: Lab, match: MatchPublic, as_json: bool) -> int:
    title, players = f"Match {match.id}", match.players
    if not as_json:
        say(f"{title}: {_title(players.a)} against {_title(players.b)}, seed {match.seed}")
    go_on = f"To go on: pd-arena resume-match {match.id}"
    try:
        async with aclosing(MatchStreams(lab.db).follow(match.id, match.rounds_played)) as messages:
            async for text in messages:
                message = json.loads(text)
                if message["type"] == "round" and not as_json:
                    _show_round(Round.model_validate(message))
                elif message.get("status") in ("paused", "waiting"):
                    break
    except (asyncio.CancelledError, SystemExit, OSError):
        # Paused, or the next server to start would go on spending unasked.
        with suppress(Conflict):
            await lab.db.write(stop_match, match.id, "paused", _INTERRUPTED)
            say_stopped(title, "paused", None, go_on)
        raise
    match = await lab.db.read(show_match, match.id)
    if as_json:
        print(match.model_dump_json(indent=2))
    else:
        say(_summary(match))
    warn(match.warnings)
    if match.status != "completed":
        say_stopped(title, match.status, match.error, go_on)
    return int(match.status != "completed")


def _title(player: Entrant) -> str:
    how = (
        " (simulated by its rule)" if player.simulated else f" ({player.model.model})" if player.model else ""
    )
    return one_line(player.name + how)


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
