"""Stored matches as pages of the matches table and the rounds table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pd_arena.agents.entrant import Matchup
from pd_arena.analysis.metrics import Metrics, as_rows, page_metrics
from pd_arena.analysis.talk import turn_metrics
from pd_arena.experiments.exporting.formats import Page, Schema
from pd_arena.experiments.exporting.tables import PlayedMatch, as_json, cell_values, page_of, rounds_page
from pd_arena.game.grid import Grid
from pd_arena.game.moves import SEATS, Record, Seat
from pd_arena.game.players import PriorMatches, Turn
from pd_arena.schema import Reason, Status

Turns = Mapping[tuple[int, Seat], Turn]  # by round and seat
TurnsByMatch = Mapping[int, Turns]

_NO_CALLS = dict.fromkeys(("calls", "input_tokens", "output_tokens", "cost_usd"), 0)


@dataclass(frozen=True, slots=True)
class StoredMatch:
    """All that is stored of a match, but for its turns and calls."""

    id: int
    cell: int
    replicate: int
    seed: int | None
    status: Status
    record: Record
    error: Reason | None
    label: str | None
    subject: str | None
    subject_b: str | None
    prior_matches: PriorMatches | None


def error_values(error: Reason | None) -> dict[str, str | None]:
    return {"error": error.message if error else None, "error_code": error.code if error else None}


def rounds_of(
    schema: Schema, matchup: Matchup, matches: Sequence[StoredMatch], turns: TurnsByMatch, early_failures: int
) -> Page:
    """The rounds of some of a cell's matches."""
    early = {"early_failures": early_failures}
    played = [PlayedMatch(_values(each) | early, each.record, turns.get(each.id, {})) for each in matches]
    return rounds_page(schema, matchup, played)


def matches_page(
    schema: Schema,
    matchup: Matchup,
    matches: Sequence[StoredMatch],
    turns: TurnsByMatch,
    usage: Mapping[int, Mapping[str, Any]],
) -> Page:
    """A row for each of some of a cell's matches. `usage` has the totals of those that made calls."""
    game, shared, rows = matchup.game, cell_values(matchup), []
    rule_a, rule_b = (each.rule if each.persona_type else None for each in (matchup.a, matchup.b))
    setups = [((game.payoffs, game.payoffs_of("b")), rule_a, rule_b)] * len(matches)
    metrics = page_metrics(Grid.of([each.record for each in matches]), setups)
    for match, of_seats in zip(matches, metrics, strict=True):
        record = match.record
        row = {**shared, **_values(match), **usage.get(match.id, _NO_CALLS), **error_values(match.error)}
        row |= {"label": match.label, "rounds": len(record), "cell": match.cell}
        row["prior_matches"] = as_json(match.prior_matches)
        row["score_a"], row["score_b"] = game.scores(record.moves_a, record.moves_b)
        for seat, of_moves in zip(SEATS, of_seats, strict=True):
            own = {"moves": record.moves(seat), "chosen": record.chosen(seat), **of_moves}
            if game.chat or game.tools:
                own |= _talk(record, turns.get(match.id, {}), seat, game.tools)
            row |= {f"{name}_{seat}": value for name, value in own.items()}
        rows.append(row)
    return page_of(schema, rows)


def _values(match: StoredMatch) -> dict[str, Any]:
    names = ("subject", "subject_b", "replicate", "seed", "status")
    return {"match": match.id} | {name: getattr(match, name) for name in names}


def _talk(record: Record, turns: Turns, seat: Seat, tools: bool) -> Metrics:
    own = [(0, number, turn) for (number, at), turn in turns.items() if at == seat and number <= len(record)]
    grid = Grid.of([record])
    columns = turn_metrics(grid if seat == "a" else grid.swapped(), own, tools)
    return as_rows(columns)[0] if columns else {}
