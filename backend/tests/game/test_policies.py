import csv
import itertools
from pathlib import Path

import pytest

from pd_arena.game.policies import PERSONA_RULES, POLICIES
from pd_arena.game.rules import Payoffs
from tests.support.machines import answer

TABLE = Path(__file__).parents[1] / "data" / "policy_moves.csv"
ROWS = list(csv.DictReader(TABLE.read_text(encoding="utf-8").splitlines()))
HISTORIES = ["".join(moves) for moves in itertools.product("CD", repeat=7)]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['policy']}-{row['opponent_moves']}")
def test_policies_play_and_score_as_in_axelrod(row):
    theirs = row["opponent_moves"]
    moves = answer(POLICIES[row["policy"]], theirs)
    assert moves == row["moves"]
    assert Payoffs().score(moves, theirs) == int(row["score"])
    assert Payoffs().score(theirs, moves) == int(row["opponent_score"])


@pytest.mark.parametrize(
    ("persona", "run"), [("cooperative", "DDD"), ("forgiving", "DD"), ("tit_for_tat", "D"), ("selfish", "")]
)
def test_a_persona_defects_exactly_while_the_opponent_is_on_a_run(persona, run):
    for theirs in HISTORIES:
        expected = "".join("D" if theirs[:played].endswith(run) else "C" for played in range(len(theirs)))
        assert answer(PERSONA_RULES[persona], theirs) == expected


@pytest.mark.parametrize(
    ("policy", "own", "other", "chance"),
    [
        ("GRIM", "DC", "CC", 1),
        ("GRIM_EITHER", "DC", "CC", 0),
        ("WSLS", "D", "C", 0),
        ("WSLS", "D", "D", 1),
        ("T2", "D", "C", 0),
        ("T2", "CD", "DC", 0),
        ("T2", "CDD", "DDD", 1),
        ("GTFT", "", "", 1),
        ("GTFT", "CC", "DD", 1 / 3),
        ("GTFT", "CD", "DC", 1),
    ],
)
def test_machines_step_on_the_moves_played_even_when_noise_changed_their_own(policy, own, other, chance):
    machine = POLICIES[policy]
    assert machine.states[machine.state_after(own, other)].cooperate == chance
