"""From a file to cells of matches. The whole file is checked before anything is returned."""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pd_arena.agents.entrant import Entrant
from pd_arena.agents.yaml_reader import quoted
from pd_arena.errors import Invalid
from pd_arena.experiments.design import MAX_CELLS, MAX_MATCHES
from pd_arena.experiments.importing import values
from pd_arena.experiments.importing.columns import Column
from pd_arena.experiments.importing.mapping import (
    POINTS_PREFIX,
    POSITION,
    ColumnMapping,
    complete_mapping,
    likely_headings,
)
from pd_arena.experiments.importing.match_rows import with_shape
from pd_arena.experiments.importing.ordering import Ordering, order_rows
from pd_arena.experiments.importing.points import Implied, implied_payoffs, points_warnings
from pd_arena.experiments.importing.settings import (
    UNSTATED,
    Setting,
    factors_of,
    game_of,
    payoffs_of,
    per_match,
    read_settings,
)
from pd_arena.experiments.importing.shapes import open_table
from pd_arena.experiments.importing.sheet import open_sheet
from pd_arena.experiments.importing.symbols import MoveSymbols
from pd_arena.experiments.importing.table import Table
from pd_arena.experiments.importing.turns import read_turns
from pd_arena.game.kinds import payoff_warnings
from pd_arena.game.moves import SEATS, Record, Seat
from pd_arena.game.players import Turn
from pd_arena.game.rules import Game, Payoffs, format_points


@dataclass(slots=True)
class ImportedMatch:
    label: str
    replicate: int
    seed: int | None
    subject: str | None
    status: values.Ending
    record: Record
    turns: dict[tuple[int, Seat], Turn] = field(default_factory=dict)  # by round and seat
    subject_b: str | None = None


_Found = tuple[Setting, ImportedMatch, int | None]  # with its pairing's `early_failures`
_NAMED = 20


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
    shown: Payoffs | None = None  # the one matrix that the file's points show in full


def read_games(data: bytes, mapping: ColumnMapping) -> ImportedGames:
    sheet = open_sheet(data, likely_headings(mapping))
    mapping = with_shape(sheet, complete_mapping(sheet.header, mapping))
    return games_in(open_table(sheet, mapping), mapping)


def games_in(table: Table, mapping: ColumnMapping) -> ImportedGames:
    """Check a table that has a row for each round, and sort its matches into cells."""
    warnings = list(table.warnings)
    given, given_b, symbols = mapping.matrix(), mapping.matrix("b"), MoveSymbols(mapping)
    found: list[_Found] = []
    implied = Implied([], {})
    if len(table["move_a"].ids):
        keys, rounds = table.keys("match"), table["round"].read(values.round_number)
        played = symbols.read({seat: table[f"move_{seat}"] for seat in SEATS})
        ordering = order_rows(keys, rounds)
        if ordering.from_zero:
            warnings.append("The file counts rounds from 0; here they are numbered from 1.")
        found += _matches(table, ordering, _records(table, ordering, played, symbols), mapping, warnings)
        _add_turns(table, ordering, [match for _, match, _ in found], symbols)
        if not given and any(None in setting.matrix for setting, _, _ in found):
            implied = implied_payoffs(table, ordering, played, [setting.levels for setting, _, _ in found])
            implied = replace(implied, matrices_b={}) if given_b else implied
    if table.unplayed:
        labels = table.unplayed["match"].at(rows := np.arange(len(table.unplayed["match"].ids)))
        ordering = Ordering(labels, rows, rows, np.ones_like(rows), from_zero=False)
        found += _matches(table.unplayed, ordering, [Record()] * len(rows), mapping, warnings)

    grouped: dict[Setting, list[ImportedMatch]] = defaultdict(list)
    early: dict[Setting, int] = {}
    for stated, match, count in found:
        setting = stated._replace(matrix_b=UNSTATED) if given or given_b else stated
        setting = setting._replace(matrix=UNSTATED) if given else setting
        grouped[setting].append(match)
        if count:  # a match with no rounds is one of those counted
            early[setting] = max(count - (not match.record), early.get(setting, 0))
    if len(found) + sum(early.values()) > MAX_MATCHES:
        raise Invalid(
            f"With its 'early_failures', the file has over the limit of {MAX_MATCHES:,} matches; split it."
        )
    if len(grouped) > MAX_CELLS:
        raise Invalid(
            f"The file has {len(grouped):,} combinations of players and factors; the limit is {MAX_CELLS:,}. "
            "Use fewer factors, or map people as 'subject' and not as agents."
        )

    if not given:
        warnings += points_warnings(implied, grouped)
    cells = []
    for setting, matches in grouped.items():
        factors = factors_of(table.factors, setting)
        payoffs = payoffs_of(setting, given or implied.matrices.get(setting.levels, Payoffs()))
        payoffs_b = payoffs_of(setting, given_b or implied.matrices_b.get(setting.levels, payoffs), "b")
        game = game_of(
            setting, payoffs, max(1, *(len(match.record) for match in matches)), factors, payoffs_b
        )
        cells.append(ImportedCell(setting.a.entrant(), setting.b.entrant(), game, factors, matches))
        warnings += payoff_warnings(game)
        if _number(matches) and "replicate" in table:
            warnings.append(
                "Replicate numbers were missing, repeated or 0, so they were given afresh from 1."
            )
        if setting in early:
            _add_early_failures(matches, early[setting])
    if mapping.by_player and POSITION not in table and not all(cell.game.symmetric for cell in cells):
        first = "row comes" if mapping.by_match else "name sorts"
        warnings.append(
            f"The seats have different payoffs, and seat A went to the player of each pair whose {first} first. "
            "If that is not its role, import a file with both players in one row."
        )
    if unfinished := sum(match.status != "completed" for cell in cells for match in cell.matches):
        warnings.append(f"The file marks {unfinished:,} of its matches as unfinished; means leave those out.")
    warnings += _left_out(table, implied)
    return ImportedGames(cells, list(dict.fromkeys(warnings)), implied.single())


def _left_out(table: Table, implied: Implied) -> list[str]:
    groups = [group for name, group in table.columns.items() if not name.startswith(POINTS_PREFIX)]
    used = {column.name for column in itertools.chain(table.factors.values(), *groups)}
    names = [quoted(name) for name in table.headings if name not in used and name not in implied.columns]
    more = f" and {len(names) - _NAMED:,} more" * (len(names) > _NAMED)
    return [f"These columns were left out: {', '.join(names[:_NAMED])}{more}."] if names else []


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
    table: Table, ordering: Ordering, records: list[Record], mapping: ColumnMapping, warnings: list[str]
) -> list[_Found]:
    settings = read_settings(table, ordering, mapping, warnings)
    facts: Iterable[tuple[Any, ...]] = zip(
        ordering.labels,
        [number or 0 for number in per_match(table, ordering, "replicate", values.replicate)],
        per_match(table, ordering, "seed", values.seed),
        per_match(table, ordering, "subject", values.optional_name),
        per_match(table, ordering, "status", values.status),
        records,
        ({} for _ in records),
        per_match(table, ordering, "subject_b", values.optional_name),
        strict=True,
    )
    matches = itertools.starmap(ImportedMatch, facts)
    counts = per_match(table, ordering, "early_failures", values.match_count)
    return list(zip(settings, matches, counts, strict=True))


def _add_turns(table: Table, ordering: Ordering, matches: list[ImportedMatch], symbols: MoveSymbols) -> None:
    for seat in SEATS:
        if column := read_turns(table, seat, symbols):
            turns = iter(column.at(ordering.rows))
            for match in matches:
                numbered = enumerate(itertools.islice(turns, len(match.record)), 1)
                match.turns |= {(number, seat): turn for number, turn in numbered if turn}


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


def matrix_text(payoffs: Payoffs) -> str:
    """Write payoffs as the `payoffs` parameter takes them."""
    return ",".join(map(format_points, payoffs.model_dump().values()))
