"""The columns of the rounds, matches and calls tables, and the rounds table's rows."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import TypeAdapter

from pd_arena.agents.entrant import Matchup
from pd_arena.analysis.catalogue import BY_NAME
from pd_arena.experiments.exporting.formats import Kind, Page, Schema
from pd_arena.experiments.rounds_table import (
    EMPTY_PAIRINGS,
    FACTOR_PREFIX,
    PAYOFF_B_COLUMNS,
    TURN_FIELDS,
    level_to_text,
    round_columns,
)
from pd_arena.game.moves import OUTCOMES, SEATS, Record, Seat, other_seat
from pd_arena.game.players import Turn
from pd_arena.game.rules import Payoffs
from pd_arena.llm.conversation import Reply
from pd_arena.llm.providers.base import as_text

Table = Literal["rounds", "matches", "calls", "summary", "standings"]

# By a column's name without its seat. All others are text.
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("match", "round", "replicate", "seed", "rounds", "call", "step", "attempt"), "int"),
    **dict.fromkeys(("calls", "input_tokens", "output_tokens", "early_failures"), "int"),
    **dict.fromkeys(("n", "rank", "opponents", "matches"), "int"),
    **dict.fromkeys(("cell", "probe", "reader"), "int"),
    **dict.fromkeys(("mean", "p_cooperate", "reserved_usd"), "float"),
    **dict.fromkeys(("prior_matches", "tool_calls", "raw"), "json"),
    **dict.fromkeys(("alpha", "score", "cost_usd", "latency_ms", *Payoffs.model_fields, *BY_NAME), "float"),
    **dict.fromkeys(("simulated", "reasked", "cut_off"), "bool"),
    **dict.fromkeys(("settings", "refused_parameters", "tool_attempts", "request", EMPTY_PAIRINGS), "json"),
}
_JSON = TypeAdapter[Any](Any)


def _seated(*names: str) -> list[str]:
    return [f"{name}_{seat}" for name in names for seat in SEATS]


def columns_of(table: Table, factors: Iterable[str]) -> list[str]:
    if table == "rounds":
        return round_columns(factors)
    levels = [FACTOR_PREFIX + name for name in factors]
    if table == "matches":
        return [
            *("match", "label", "agent_a", "agent_b", "subject", *levels, "replicate", "seed", "status"),
            *("error", "simulated", *Payoffs.model_fields, "settings", "rounds"),
            *_seated("moves", "chosen", "score", "model", "persona_type", "alpha", "simulated", *BY_NAME),
            *("calls", "input_tokens", "output_tokens", "cost_usd", "subject_b", *PAYOFF_B_COLUMNS),
            *("cell", "error_code", "prior_matches"),
        ]
    return [
        *("call", "match", "round", "seat", "agent", *levels, "phase", "step", "attempt", "state", "error"),
        *("provider", "model", "answered_by", "sent_at", "latency_ms", "input_tokens", "output_tokens"),
        *("cost_usd", "finish_reason", "cut_off", "read_as", "read_by", "reply", "thinking", "refusal"),
        *("refused_parameters", "request", "error_code", "reserved_usd", "read_from", "reader"),
        *("tool_calls", "fingerprint", "raw"),
    ]


def schema_of(table: Table, matchups: Iterable[Matchup]) -> Schema:
    levels: dict[str, set[str]] = defaultdict(set)
    for matchup in matchups:
        for name, level in matchup.factors.items():
            levels[name].add(level_to_text(level))
    by_column = {FACTOR_PREFIX + name: texts for name, texts in levels.items()}
    return Schema({name: kind_of(name, table) for name in columns_of(table, levels)}, by_column)


def kind_of(column: str, table: Table | None = None) -> Kind:
    """The type of a column. Only `tool_attempts` depends on its table: a round lists them, and a match counts them."""
    if table == "matches" and column in _seated("tool_attempts"):
        return "float"
    if column.startswith(FACTOR_PREFIX):
        return "level"
    return (
        "float"
        if column.endswith(("ci_low", "ci_high"))
        else _KINDS.get(column.removesuffix("_a").removesuffix("_b"), "text")
    )


def as_json(value: Any) -> str | None:
    """Write a value for a `json` column. An empty list is left blank."""
    return _JSON.dump_json(value).decode() if value else None


def cell_values(matchup: Matchup) -> dict[str, Any]:
    """The columns that all of a cell's matches share."""
    game = matchup.game
    # A template could be longer than all else on every row. The calls table has what it made.
    settings = game.model_dump(
        mode="json", exclude_defaults=True, exclude={"payoffs", "payoffs_b", "prompt", "templates"}
    )
    values = {
        **{FACTOR_PREFIX + name: level_to_text(level) for name, level in matchup.factors.items()},
        **game.payoffs.model_dump(),
        **{f"{name}_b": points for name, points in game.payoffs_of("b")},
        "settings": json.dumps(
            {"rounds": game.rounds, **settings}, ensure_ascii=False, separators=(",", ":")
        ),
        "simulated": matchup.a.simulated or matchup.b.simulated,
    }
    for seat, entrant in zip(SEATS, (matchup.a, matchup.b), strict=True):
        values |= {
            f"agent_{seat}": entrant.slug,
            f"model_{seat}": entrant.model.model if entrant.model else None,
            f"persona_type_{seat}": entrant.persona_type,
            f"alpha_{seat}": entrant.alpha,
            f"simulated_{seat}": entrant.simulated,
        }
    return values


def reply_values(reply: Reply) -> dict[str, Any]:
    """The columns of a call that are taken from the provider's answer, as JSON values."""
    return {
        **{name: getattr(reply, name) for name in ("finish_reason", "cut_off", "thinking", "refusal")},
        "reply": reply.text,
        "answered_by": reply.model,
        "input_tokens": reply.input_tokens,
        "output_tokens": reply.output_tokens,
        "tool_calls": [call.model_dump() for call in reply.tool_calls] or None,
        "fingerprint": as_text(reply.raw.get("system_fingerprint")),
    }


def empty_pairing(cell_id: int, matchup: Matchup, early_failures: int) -> dict[str, Any]:
    """An entry of `empty_pairings`: the columns of a pairing that has no round, and so no row."""
    status = "failed" if early_failures else "cancelled"
    own = {"match": f"pairing {cell_id}", "replicate": 1, "status": status, "early_failures": early_failures}
    return own | {name: value for name, value in cell_values(matchup).items() if value is not None}


def with_empty_pairings(page: Page, pairings: list[dict[str, Any]]) -> Page:
    """The first page of rounds, with the pairings that have none listed on its first row."""
    return {**page, EMPTY_PAIRINGS: [as_json(pairings), *page[EMPTY_PAIRINGS][1:]]}


def page_of(schema: Schema, rows: Sequence[Mapping[str, Any]]) -> Page:
    """Turn rows into a page of columns."""
    return {name: [row.get(name) for row in rows] for name in schema.kinds}


@dataclass(frozen=True, slots=True)
class PlayedMatch:
    """All that the export of one match's rows needs."""

    values: dict[str, Any]  # the columns that all its rounds share, beyond its cell's
    record: Record
    turns: Mapping[tuple[int, Seat], Turn]  # by round and seat


def rounds_page(schema: Schema, matchup: Matchup, matches: Sequence[PlayedMatch]) -> Page:
    """Build a page of the rounds table. It goes by column, since millions of rounds differ only in moves."""
    page: dict[str, list[Any]] = defaultdict(list)
    for match in matches:
        page["round"] += range(1, len(match.record) + 1)
        for name, value in match.values.items():
            page[name] += [value] * len(match.record)
        for seat in SEATS:
            page[f"move_{seat}"] += match.record.moves(seat)
            page[f"chosen_{seat}"] += match.record.chosen(seat)
    for seat in SEATS:
        points = {pair: matchup.game.payoffs_of(seat).payoff(*pair) for pair in OUTCOMES}
        outcomes = map(str.__add__, page[f"move_{seat}"], page[f"move_{other_seat(seat)}"])
        page[f"payoff_{seat}"] = list(map(points.__getitem__, outcomes))
        if any(match.turns for match in matches):
            page |= _turn_columns(seat, matches)
    shared, size = cell_values(matchup), len(page["round"])
    return {name: page[name] if name in page else [shared.get(name)] * size for name in schema.kinds}


def _turn_columns(seat: Seat, matches: Sequence[PlayedMatch]) -> dict[str, list[Any]]:
    turns = [match.turns.get((n, seat)) for match in matches for n in range(1, len(match.record) + 1)]
    columns = {}
    for name, field in TURN_FIELDS.items():
        values = [turn and getattr(turn, field) for turn in turns]
        columns[f"{name}_{seat}"] = list(map(as_json, values)) if _KINDS.get(name) == "json" else values
    return columns
