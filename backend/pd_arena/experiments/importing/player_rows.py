"""A row for each player, as oTree and Axelrod write, joined into a row for both."""

from dataclasses import replace

import numpy as np

from pd_arena.agents.yaml_reader import quoted
from pd_arena.errors import Invalid
from pd_arena.experiments.importing import values
from pd_arena.experiments.importing.columns import Column, Rows, combinations, together
from pd_arena.experiments.importing.mapping import POSITION
from pd_arena.experiments.importing.settings import spellings
from pd_arena.experiments.importing.table import Table


def join_players(table: Table) -> Table:
    """Join two players' rows. A row's own columns are mapped as seat A's, and the other row gives seat B's."""
    for name in ("agent_a", "subject"):
        if names := table.read(name, values.name):
            table.columns[name] = [names.read(spellings([names], table.warnings).__getitem__)]
    a, b = _pairs(table)
    joined = _joined(table, a, b)
    if "group" not in table:
        return joined
    runs = _runs(joined)
    if positions := table.read(POSITION, values.round_number):  # whoever begins a run as player 1 has seat A
        run, begins = runs.keys("match").ids, runs["round"].read(int).array() == 1
        swap = np.isin(run, run[begins & (positions.array()[a] > positions.array()[b])])
        joined = _joined(table, np.where(swap, b, a), np.where(swap, a, b))
        joined.columns |= {name: runs.columns[name] for name in ("match", "round")}
    return joined


def _joined(table: Table, a: Rows, b: Rows) -> Table:
    first, second = table.take(a), table.take(b)
    for name in table.columns:
        if name.endswith("_a") or name == "subject":
            first.columns[f"{name.removesuffix('_a')}_b"] = second.columns[name]
        elif name not in ("match", "group", "round"):
            _require_same(table[name], a, b)
    for column in table.factors.values():
        _require_same(column, a, b)
    return first


def _pairs(table: Table) -> tuple[Rows, Rows]:
    """The rows of seat A, and those of their partners."""
    keys: list[Column[object]] = [table.keys(name) for name in ("match", "group") if name in table]
    rounds = table.read("round", values.round_number)
    pair, _ = combinations([*keys, rounds] if rounds else keys)
    sizes, rows = np.bincount(pair)[pair], np.arange(len(pair))
    if "group" in table:  # oTree writes rows for rounds that nobody reached
        moves = table["move_a"].read(values.is_missing)
        missing = np.bincount(pair, moves.array())[pair]
        rows = np.flatnonzero((missing < sizes) & ((missing == 0) | (sizes != 2)))
        if not len(rows):
            raise moves.error(0, "no round has the moves of both players.")
        if len(rows) < len(pair):
            table.warnings.append(
                f"{len(pair) - len(rows):,} rows were left out, because a move of their round is blank."
            )
    if len(odd := rows[sizes[rows] != 2]):
        raise keys[-1].error(
            odd[0],
            f"this pair has {sizes[odd[0]]:,} row{'s' * int(sizes[odd[0]] > 1)}"
            f"{' in this round' if rounds else ''}, and needs one for each of two players.",
            f"Check that '{keys[-1].field}' tells each pair from every other, or correct the rows.",
        )
    seats = _seat_order(table) if rounds else np.arange(len(pair))
    a, b = rows[np.lexsort((seats[rows], pair[rows]))].reshape(-1, 2).T
    if len(alike := np.flatnonzero(seats[a] == seats[b])):
        lines = table["move_a"].lines
        raise Invalid(
            f"Nothing tells apart the two players on lines {lines[a[alike[0]]]} and {lines[b[alike[0]]]}.",
            field="subject",
            advice="Give the column that says whose row each is as 'subject'.",
        )
    return a, b


def _seat_order(table: Table) -> Rows:
    """A number for each row's player, by name, so that two players keep their seats in every round."""
    names = [table[name].read(str.casefold) for name in ("agent_a", "subject") if name in table]
    if not names:
        return np.zeros(len(table["move_a"].ids), np.intp)
    players = together(names)
    return np.argsort(sorted(range(len(players.values)), key=players.values.__getitem__)).take(players.ids)


def _require_same(column: Column[str], a: Rows, b: Rows) -> None:
    ids = column.read(values.level).ids
    if len(differing := np.flatnonzero(ids[a] != ids[b])):
        rows = np.array([b[differing[0]], a[differing[0]]])
        here, there = map(quoted, column.at(rows))
        raise column.error(
            rows[0],
            f"{here} differs from {there} in the other player's row, on line {column.lines[rows[1]]}.",
            "It must hold for the whole match; make the two agree, or leave the column out.",
        )


def _runs(table: Table) -> Table:
    """Each run of rounds between the same two people as a match, with its rounds numbered from 1."""
    rounds = table["round"].read(values.round_number)
    size, subjects = len(rounds.ids), [table["subject"], table["subject_b"]]
    names, people = np.unique([*subjects[0].values, *subjects[1].values], return_inverse=True)
    a, b = people[subjects[0].ids], people[subjects[1].ids.astype(np.intp) + len(subjects[0].values)]
    # Every person's rounds in order, each with its partner.
    scope, number = np.tile(table.keys("match").ids, 2), np.tile(rounds.array(), 2)
    person, partner = np.concatenate([a, b]), np.concatenate([b, a])
    order = np.lexsort((number, person, scope))
    same = (np.diff(scope[order]) == 0) & (np.diff(person[order]) == 0)
    step, stays = np.diff(number[order]), same & (np.diff(partner[order]) == 0)
    if (wrong := (same & (step == 0)) | (stays & (step > 1))).any():
        before, row = order[wrong.argmax() :][:2] % size
        if number[row] == number[before]:
            raise Invalid(
                f"One subject plays round {number[row]} twice, "
                f"near lines {rounds.lines[before]} and {rounds.lines[row]}.",
                field="match",
                advice="If these are different sessions or games, add the column that tells them apart to 'match'.",
            )
        raise Invalid(
            f"Line {rounds.lines[row]} is round {number[row]} of a pair whose round {number[before] + 1} is missing "
            "or lacks a move. Fill it in, or remove the pair's rounds after the gap."
        )
    # A name that is mistyped once would cut a match in two.
    played = np.bincount(person)
    if played.min() == 1 < np.median(played):
        table.warnings.append(
            f"The subject {quoted(str(names[played.argmin()]))} plays only one round. Check that name's spelling."
        )
    begins = np.maximum.accumulate(np.where(np.append(True, ~stays), np.arange(2 * size), 0))
    first = np.empty_like(number)
    first[order] = number[order][begins]
    start = Column.of(rounds.name, first[:size], rounds.lines).read(lambda text: f"from round {text}")
    table.columns["match"] += [start, *subjects]
    table.columns["round"] = [
        replace(Column.of(rounds.name, (number - first)[:size] + 1, rounds.lines), field="round")
    ]
    return table
