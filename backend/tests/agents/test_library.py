import csv
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from pd_arena.agents.files import read_agents, write_agents
from pd_arena.agents.library import OTHER_NAMES, library
from pd_arena.agents.roster import default_agents, describe_rule
from pd_arena.agents.slugs import free_slug
from pd_arena.game.rules import Payoffs

AXELROD = Path(__file__).parents[1] / "data" / "library_moves.csv"
ROWS = [tuple(row) for row in csv.reader(AXELROD.read_text(encoding="utf-8").splitlines()[1:])]
# Worked out from their rules.
ROWS += [
    ("grim-either", "CCDCCC", "CCCDDD", ""),
    ("tf3t", "DDCDDDDCC", "CCCCCCDDC", ""),
    ("grim2", "DCDCDDCCC", "CCCCCCDDD", ""),
    ("grim3", "DDCDDDCCC", "CCCCCCDDD", ""),
    ("t2", "CDCCCDDDDC", "CCDDCCDDCD", ""),
    ("grofman", "CDCDC", "CCDDC", "1 1 0.2857 0.2857 1"),
]


@pytest.mark.parametrize(("slug", "theirs", "moves", "chances"), ROWS, ids=[f"{r[0]}-{r[1]}" for r in ROWS])
def test_expected_moves(slug, theirs, moves, chances):
    rule = library()[slug].rule()
    found = [rule.states[rule.state_after(moves[:n], theirs[:n])].cooperate for n in range(len(moves))]
    expected = [float(chance) for chance in chances.split()] or [float(move == "C") for move in moves]
    assert found == pytest.approx(expected, abs=1e-4)


def test_every_strategy_has_a_table_a_rule_a_source_and_a_slug_of_its_own():
    assert {row[0] for row in ROWS} == library().keys()
    for slug, agent in library().items():
        assert describe_rule(agent)
        assert agent.source
        assert free_slug(slug, default_agents()) == slug


def spoiled_in_a_row(own, other, rounds):
    return "x" * rounds in "".join(
        "." if pair == ("C", "C") else "x" for pair in zip(own, other, strict=True)
    )


@pytest.mark.parametrize(
    ("name", "defects"),
    [
        ("tf3t", lambda own, other: other.endswith("DDD")),
        ("2tft", lambda own, other: "D" in other[-2:]),
        ("2tf2t", lambda own, other: "DD" in other[-3:]),
        ("grim2", lambda own, other: spoiled_in_a_row(own, other, 2)),
        ("grim3", lambda own, other: spoiled_in_a_row(own, other, 3)),
    ],
)
def test_the_lenient_strategies_follow_their_definitions_after_every_history(name, defects):
    rule = library()[OTHER_NAMES.get(name, name)].rule()
    for length in range(6):
        for own, other in product(map("".join, product("CD", repeat=length)), repeat=2):
            assert rule.states[rule.state_after(own, other)].cooperate == (not defects(own, other))


def test_the_library_survives_a_file():
    assert read_agents(write_agents(library()).encode()).agents == list(library().values())


@pytest.mark.parametrize("opponent", [(0.9, 0.2, 0.7, 0.4), (0.3, 0.6, 0.1, 0.8)])
@pytest.mark.parametrize(
    ("slug", "base", "slope"),
    [("extort-2", 1, 1 / 2), ("extort-3", 1, 1 / 3), ("zdgtft-2", 3, 1 / 2), ("set-2", 2, 0)],
)
def test_zero_determinant_strategies_enforce_what_their_descriptions_say(slug, base, slope, opponent):
    own, seen_by_opponent = library()[slug].memory_one, [0, 2, 1, 3]
    pairs = zip((own.cc, own.cd, own.dc, own.dd), np.array(opponent)[seen_by_opponent], strict=True)
    steps = np.array([np.outer([p, 1 - p], [q, 1 - q]).ravel() for p, q in pairs])
    long_run, points = np.linalg.matrix_power(steps, 2000)[0], np.array(Payoffs().by_outcome)
    assert long_run @ points[seen_by_opponent] - base == pytest.approx(
        slope * (long_run @ points - base), abs=1e-9
    )
