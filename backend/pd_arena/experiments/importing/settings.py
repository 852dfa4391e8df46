"""What holds for a whole match: its two players, its payoffs and its factors."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from pd_arena.agents.definition import ModelChoice
from pd_arena.agents.entrant import Entrant
from pd_arena.agents.yaml_reader import quoted
from pd_arena.errors import Invalid
from pd_arena.experiments.importing import values
from pd_arena.experiments.importing.columns import Column, together
from pd_arena.experiments.importing.mapping import ColumnMapping
from pd_arena.experiments.importing.ordering import Ordering
from pd_arena.experiments.importing.table import Table
from pd_arena.experiments.rounds_table import PAYOFF_B_COLUMNS
from pd_arena.game.moves import Seat
from pd_arena.game.policies import PERSONA_RULES
from pd_arena.game.rules import Game, Payoffs
from pd_arena.schema import parse

H = TypeVar("H", bound=Hashable)

_COIN = re.compile(r"random ?\((?P<chance>0?\.[0-9]+|[01](\.0+)?)\)|random-(?P<percent>0|25|50|75|100)", re.I)
BY_OUTCOME = ("reward", "sucker", "temptation", "punishment")
_MATRIX = tuple(Payoffs.model_fields)
UNSTATED = (None,) * len(_MATRIX)
_BESIDE_PAYOFFS = [name for name in Game.model_fields if name not in ("payoffs", "payoffs_b")]


class ImportedPlayer(NamedTuple):
    name: str
    model: str | None
    persona_type: str | None
    alpha: float | None
    simulated: bool | None

    def entrant(self) -> Entrant:
        return Entrant(
            slug=self.name,
            name=self.name,
            kind="imported",
            rule=PERSONA_RULES.get(self.persona_type or ""),
            model=ModelChoice(model=self.model) if self.model else None,
            simulated=bool(self.simulated),
            persona_type=self.persona_type,
            alpha=self.alpha,
        )


class Setting(NamedTuple):
    """The players, payoffs and factors of a match. Matches that share them make a cell."""

    a: ImportedPlayer
    b: ImportedPlayer
    matrix: tuple[float | None, ...]
    levels: tuple[str | None, ...]
    game: str | None  # its other settings, as JSON
    matrix_b: tuple[float | None, ...] = UNSTATED  # only where it differs from `matrix`


def per_match(table: Table, ordering: Ordering, name: str, read: Callable[[str], H]) -> list[H]:
    """Read each match's value in a column. A column that the file lacks reads as blank."""
    column = table.read(name, read)
    return [read("")] * len(ordering.labels) if column is None else ordering.each(column)


def read_settings(
    table: Table, ordering: Ordering, mapping: ColumnMapping, warnings: list[str]
) -> list[Setting]:
    """For each match, who played it and under which settings."""
    names = _names(table, ordering, mapping, warnings)
    a, b = (_players(table, ordering, seat, names[seat]) for seat in names)
    matrices, stated_b = (
        list(zip(*(per_match(table, ordering, name, values.points) for name in columns), strict=True))
        for columns in (_MATRIX, PAYOFF_B_COLUMNS)
    )
    of_b = [UNSTATED if other == own else other for own, other in zip(matrices, stated_b, strict=True)]
    factors = [ordering.each(column.read(values.level)) for column in table.factors.values()]
    levels = zip(*factors, strict=True) if factors else [()] * len(a)
    return list(
        map(Setting, a, b, matrices, levels, per_match(table, ordering, "settings", values.settings), of_b)
    )


def _names(
    table: Table, ordering: Ordering, mapping: ColumnMapping, warnings: list[str]
) -> dict[Seat, list[str]]:
    fixed: dict[Seat, str | None] = {"a": mapping.name_a, "b": mapping.name_b}
    if mapping.by_player:  # which of two players gets seat A means nothing
        fixed = dict.fromkeys(fixed, mapping.name_a or "Participant")
    columns = {seat: table.read(f"agent_{seat}", values.name) for seat in fixed}
    spelling = spellings([column for column in columns.values() if column], warnings)
    names = {}
    for seat, column in columns.items():
        name = fixed[seat] or f"Player {seat.upper()}"
        names[seat] = (
            ordering.each(column.read(spelling.__getitem__)) if column else [name] * len(ordering.labels)
        )
        if not column and not fixed[seat]:
            warnings.append(
                f"No column names the player in seat {seat.upper()}, so it is '{name}' throughout. "
                "To change that, import again with a column or a name for that seat."
            )
    return names


def spellings(columns: list[Column[str]], warnings: list[str]) -> dict[str, str]:
    """Map names that differ only in letter case, width or a last full stop to their commonest spelling."""
    counts: Counter[str] = Counter()
    for column in columns:
        counts.update(dict(zip(column.values, column.counts(), strict=True)))
    usual: dict[str, str] = {}
    ranked = sorted(counts, key=lambda name: (-counts[name], name))
    spelling = {name: usual.setdefault(_plain(name), name) for name in ranked}
    if merged := [f"{quoted(name)} as {quoted(to)}" for name, to in spelling.items() if name != to]:
        warnings.append(
            f"Names that differ only in how they are typed were read as one, such as {merged[0]}."
        )
    return spelling


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().removesuffix(".")


def _players(table: Table, ordering: Ordering, seat: Seat, names: list[str]) -> list[ImportedPlayer]:
    alphas = per_match(table, ordering, f"alpha_{seat}", values.chance)
    if f"alpha_{seat}" not in table:
        named = {name: _alpha_in(name) for name in set(names)}
        alphas = [named[name] for name in names]
    simulated = f"simulated_{seat}"
    if "simulated_a" not in table and "simulated_b" not in table:
        simulated = "simulated"
    return list(
        map(
            ImportedPlayer,
            names,
            per_match(table, ordering, f"model_{seat}", values.optional_name),
            per_match(table, ordering, f"persona_type_{seat}", values.persona_type),
            alphas,
            [bool(flag) for flag in per_match(table, ordering, simulated, values.flag)],
        )
    )


def _alpha_in(name: str) -> float | None:
    """Random(0.3), or one of our own five slugs, says where an opponent belongs on the cooperation curve."""
    if not (coin := _COIN.fullmatch(name)):
        return None
    return float(coin["chance"]) if coin["chance"] else int(coin["percent"]) / 100


def factors_of(names: Iterable[str], setting: Setting) -> dict[str, Any]:
    return {name: json.loads(level) for name, level in zip(names, setting.levels, strict=True) if level}


def game_of(
    setting: Setting,
    payoffs: Payoffs,
    longest: int,
    factors: dict[str, Any],
    payoffs_b: Payoffs | None = None,
) -> Game:
    """As much of the game as the file tells. A factor may share a setting's name and mean something else."""
    differs = payoffs_b and payoffs_b.by_outcome != payoffs.by_outcome
    game = Game(rounds=longest, payoffs=payoffs, payoffs_b=dict(payoffs_b) if payoffs_b and differs else None)
    stated = json.loads(setting.game or "{}")
    for settings in (*({name: level} for name, level in factors.items()), stated):
        known = {name: settings[name] for name in _BESIDE_PAYOFFS if name in settings}
        with suppress(Invalid):
            game = parse(Game, {**game.model_dump(), **known}) if known else game
    return game.model_copy(update={"rounds": max(game.rounds, longest)})


def payoffs_of(setting: Setting, otherwise: Payoffs, seat: Seat = "a") -> Payoffs:
    """One seat's payoffs as a file states them, with its gaps filled from `otherwise`."""
    matrix = setting.matrix if seat == "a" else setting.matrix_b
    stated = {name: value for name, value in zip(_MATRIX, matrix, strict=True) if value is not None}
    return otherwise.model_copy(update=stated)


def payoffs_shown(
    a: Column[bool], b: Column[bool], points: dict[Seat, Column[float | None]]
) -> Payoffs | None:
    """The matrix that each round's points imply, given who defected; None if they fit no single one."""
    shown: dict[str, float] = {}
    for seat, column in points.items():
        parts: list[Column[Any]] = [a, b, column] if seat == "a" else [b, a, column]
        for own, other, earned in together(parts).values:
            if earned is not None and shown.setdefault(BY_OUTCOME[2 * own + other], earned) != earned:
                return None
    return Payoffs(**shown)
