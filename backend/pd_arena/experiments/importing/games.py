"""From a CSV to cells of matches. The whole file is checked before anything is returned."""

import itertools
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pd_arena.agents.entrant import Entrant
from pd_arena.errors import Invalid
from pd_arena.experiments.design import MAX_CELLS, MAX_MATCHES
from pd_arena.experiments.importing import values
from pd_arena.experiments.importing.columns import Column
from pd_arena.experiments.importing.mapping import ColumnMapping, likely_headings
from pd_arena.experiments.importing.ordering import Ordering, order_rows
from pd_arena.experiments.importing.settings import (
    Setting,
    factors_of,
    game_of,
    payoffs_of,
    payoffs_shown,
    per_match,
    read_settings,
)
from pd_arena.experiments.importing.sheet import open_sheet
from pd_arena.experiments.importing.symbols import MoveSymbols
from pd_arena.experiments.importing.table import Table
from pd_arena.experiments.importing.turns import read_turns
from pd_arena.game.moves import SEATS, Seat
from pd_arena.game.payoffs import Payoffs, format_points
from pd_arena.game.players import Turn
from pd_arena.game.record import Record
from pd_arena.game.rules import Game


@dataclass(slots=True)
class ImportedMatch:
    label: str
    replicate: int
    seed: int | None
    subject: str | None
    status: values.Ending
    record: Record
    turns: dict[tuple[int, Seat], Turn] = field(default_factory=dict)  # by round and seat


@dataclass(frozen=True, slots=True)
class ImportedCell:
    a: Entrant
    b: Entrant
    game: Game
    factors: dict[str, Any]
    matches: list[ImportedMatch]


@dataclass(frozen=True, slots=True)
class ImportedGames:
    cells: list[ImportedCell]
    warnings: list[str]


def read_games(data: bytes, mapping: ColumnMapping) -> ImportedGames:
    return games_in(Table(open_sheet(data, likely_headings(mapping)), mapping), mapping)


def games_in(table: Table, mapping: ColumnMapping) -> ImportedGames:
    warnings: list[str] = []
    given, symbols = mapping.matrix(), MoveSymbols(mapping)
    keys, rounds = table.keys("match"), table["round"].read(values.round_number)
    played = {seat: table[f"move_{seat}"].read(symbols.defects) for seat in SEATS}
    ordering = order_rows(keys, rounds)
    if ordering.from_zero:
        warnings.append("The file counts rounds from 0; here they are numbered from 1.")

    grouped: dict[Setting, list[ImportedMatch]] = defaultdict(list)
    settings = read_settings(table, ordering, mapping, warnings)
    matches = _matches(table, ordering, _records(table, ordering, played, symbols), symbols)
    counts = per_match(table, ordering, "early_failures", values.match_count)
    early: dict[Setting, int] = {}
    for stated, match, count in zip(settings, matches, counts, strict=True):
        setting = stated._replace(matrix=(None,) * 4) if given else stated
        grouped[setting].append(match)
        if count:
            early[setting] = max(count, early.get(setting, 0))
    if len(matches) + sum(early.values()) > MAX_MATCHES:
        raise Invalid(
            f"With its 'early_failures', the file has over the limit of {MAX_MATCHES:,} matches; split it."
        )
    if len(grouped) > MAX_CELLS:
        raise Invalid(
            f"The file has {len(grouped):,} combinations of players and factors; the limit is {MAX_CELLS:,}. "
            "Use fewer factors, or map people as 'subject' and not as agents."
        )

    unstated = any(None in setting.matrix for setting in grouped)
    otherwise = given or (_implied_payoffs(table, played, warnings) if unstated else Payoffs())
    cells = []
    for setting, matches in grouped.items():
        factors = factors_of(table.factors, setting)
        game = game_of(
            setting, payoffs_of(setting, otherwise), max(len(match.record) for match in matches), factors
        )
        cells.append(ImportedCell(setting.a.entrant(), setting.b.entrant(), game, factors, matches))
        warnings += game.payoffs.warnings()
        if _number(matches) and "replicate" in table:
            warnings.append(
                "Replicate numbers were missing, repeated or 0, so they were given afresh from 1."
            )
        if setting in early:
            _add_early_failures(matches, early[setting])
    if unfinished := sum(match.status != "completed" for cell in cells for match in cell.matches):
        warnings.append(f"The file marks {unfinished:,} of its matches as unfinished; means leave those out.")
    return ImportedGames(cells, list(dict.fromkeys(warnings)))


def _records(
    table: Table, ordering: Ordering, played: dict[Seat, Column[bool]], symbols: MoveSymbols
) -> list[Record]:
    moves = [played[seat].array() for seat in SEATS]
    for seat, as_played in zip(SEATS, moves.copy(), strict=True):
        chosen = table.read(f"chosen_{seat}", lambda text: int(symbols.defects(text)) if text.strip() else -1)
        moves.append(np.where(chosen.array() < 0, as_played, chosen.array()) if chosen else as_played)
    texts = [(defects[ordering.rows] + ord("C")).astype(np.uint8).tobytes().decode() for defects in moves]
    spans = list(map(slice, ordering.starts.tolist(), (ordering.starts + ordering.lengths).tolist()))
    return list(map(Record, *(map(text.__getitem__, spans) for text in texts)))


def _matches(
    table: Table, ordering: Ordering, records: list[Record], symbols: MoveSymbols
) -> list[ImportedMatch]:
    facts = zip(
        ordering.labels,
        [number or 0 for number in per_match(table, ordering, "replicate", values.replicate)],
        per_match(table, ordering, "seed", values.seed),
        per_match(table, ordering, "subject", values.optional_name),
        per_match(table, ordering, "status", values.status),
        records,
        strict=True,
    )
    matches = [ImportedMatch(*fact) for fact in facts]
    for seat in SEATS:
        if column := read_turns(table, seat, symbols):
            turns = iter(column.at(ordering.rows))
            for match in matches:
                numbered = enumerate(itertools.islice(turns, len(match.record)), 1)
                match.turns |= {(number, seat): turn for number, turn in numbered if turn}
    return matches


def _number(matches: list[ImportedMatch]) -> bool:
    """Sort a cell's matches by replicate. True if the file's numbers could not be kept."""
    matches.sort(key=lambda match: match.replicate)
    if matches[0].replicate > 0 and len({match.replicate for match in matches}) == len(matches):
        return False
    for number, match in enumerate(matches, 1):
        match.replicate = number
    return True


def _add_early_failures(matches: list[ImportedMatch], count: int) -> None:
    """Matches that failed before their first round have no rows, and take the replicates that are free."""
    taken = {match.replicate for match in matches}
    free = itertools.islice((number for number in itertools.count(1) if number not in taken), count)
    matches += [ImportedMatch("", number, None, None, "failed", Record("", "", "", "")) for number in free]
    matches.sort(key=lambda match: match.replicate)


def _implied_payoffs(table: Table, played: dict[Seat, Column[bool]], warnings: list[str]) -> Payoffs:
    points = {seat: column for seat in SEATS if (column := table.read(f"payoff_{seat}", values.points))}
    shown = payoffs_shown(played["a"], played["b"], points)
    if shown != Payoffs():
        source = "fit no single matrix, so points follow" if shown is None else "were read as the matrix"
        warnings.append(
            f"The file's payoff columns {source} {matrix_text(shown or Payoffs())} (temptation, reward, "
            "punishment, sucker). To use another, import again with 'payoffs'."
        )
    return shown or Payoffs()


def matrix_text(payoffs: Payoffs) -> str:
    """As the `payoffs` parameter takes it."""
    return ",".join(map(format_points, payoffs.model_dump().values()))
