"""Other tools' layouts, their points, and the four file formats."""

import io
import json
from pathlib import Path

import pandas as pd
import pytest

from pd_arena.errors import Invalid
from pd_arena.experiments.importing.games import read_games
from pd_arena.experiments.importing.mapping import ColumnMapping
from pd_arena.experiments.importing.preview import preview_games

FOLDER = Path(__file__).parents[2] / "data" / "imports"
POINTS, OTREE, AXELROD, LISTS = (
    (FOLDER / f"{name}.csv").read_text("utf-8")
    for name in ("points_columns", "otree_per_app", "axelrod_interactions", "lists_in_cells")
)
ROUNDS = "match,round,agent_a,agent_b,move_a,move_b"
SAMPLES = {
    "rounds": (POINTS, {}, [("x", "CDD", 23, "y", "CCD", 12)]),
    "oTree": (
        OTREE,
        {"cooperate": "1"},
        [
            ("aaa", "C", 0, "ccc", "D", 300),
            ("aaa", "CD", 500, "bbb", "CC", 200),
            ("bbb", "D", 300, "ddd", "C", 0),
            ("ccc", "DD", 400, "ddd", "CD", 100),
        ],
    ),
    "Axelrod": (
        AXELROD,
        {},
        [("Grudger", "CCCC", 12, "Grudger", "CCCC", 12), ("Grudger", "CDDD", 3, "Defector", "DDDD", 8)],
    ),
    "FAIRGAME": (
        LISTS,
        {"cooperate": "OptionB"},
        [("one", "CD", 8, "two", "CC", 3), ("one", "DD", 2, "two", "DD", 2)],
    ),
}


def read(data, **mapping):
    return read_games(data.encode() if isinstance(data, str) else data, ColumnMapping(**mapping))


def played(games):
    """Each match as who sat in a seat, their moves and their score, for A and then B."""
    found = []
    for cell in games.cells:
        for match in cell.matches:
            a, b, score = match.record.moves_a, match.record.moves_b, cell.game.payoffs.score
            who_a, who_b = match.subject or cell.a.name, match.subject_b or cell.b.name
            found.append((who_a, a, score(a, b), who_b, b, score(b, a)))
    return sorted(found)


def saved(frame, form):
    out = io.BytesIO()
    if form == "jsonl":
        frame.to_json(out, orient="records", lines=True)
    else:
        getattr(frame, f"to_{form}")(out, index=False)
    return out.getvalue()


@pytest.mark.parametrize("form", ["csv", "jsonl", "parquet", "excel"])
@pytest.mark.parametrize("tool", SAMPLES)
def test_each_layout_needs_only_its_symbols_in_each_format(tool, form):
    text, symbols, expected = SAMPLES[tool]
    frame = pd.read_csv(io.StringIO(text), sep=";" if tool == "FAIRGAME" else ",")
    data = text.encode() if form == "csv" else saved(frame, form)
    games = read(data, **symbols)
    assert played(games) == expected
    assert not any("assumed" in warning for warning in games.warnings)
    previewed = preview_games(data, ColumnMapping(**symbols)).mapping
    assert played(read_games(data, previewed)) == expected


@pytest.mark.parametrize("form", ["jsonl", "parquet"])
def test_real_lists_of_moves_and_reasoning(form):
    row = {"moves_a": ["C", "D"], "moves_b": ["D", "D"], "why": ["First, trust.", 'Then "no".']}
    games = read(saved(pd.DataFrame([row]), form), reasoning_a="why")
    assert played(games) == [("Player A", "CD", 1, "Player B", "DD", 6)]
    assert [turn.reasoning for turn in games.cells[0].matches[0].turns.values()] == row["why"]


@pytest.mark.parametrize(
    "cell", ["CCD", "c c d", "C,C,D", "['C' 'C' 'D']", json.dumps(["Coop", "Coop", "Defect"])]
)
def test_the_ways_to_write_a_matchs_moves(cell):
    data = saved(pd.DataFrame([{"mine": cell, "theirs": "DCD"}]), "csv")
    assert played(read(data, move_a="mine", move_b="theirs"))[0][1::3] == ("CCD", "DCD")


@pytest.mark.parametrize(
    ("headings", "points"),
    [
        ("points_a,points_b", ["7,7", "12,1", "4,4"]),
        ("Score 2,Score 1", ["7,7", "1,12", "4,4"]),
        ("profit,opponent_profit", ["7,7", "12,1", "4,4"]),
        ("total_score_a,total_score_b", ["7,7", "19,8", "23,12"]),
    ],
)
def test_a_files_own_points_are_kept(headings, points):
    rows = map("{},{}".format, ["1,1,x,y,C,C", "1,2,x,y,D,C", "1,3,x,y,D,D"], points)
    assert played(read("\n".join([f"{ROUNDS},{headings}", *rows]))) == SAMPLES["rounds"][2]


def test_totals_give_the_matrix():
    games = read("moves_a,moves_b,score_a,score_b\nCCD,CDC,19,19\nCC,CC,14,14\nCDD,DDD,4,16\n")
    assert "temptation 12, reward 7, punishment 2, sucker 0" in games.warnings[-1]


def test_the_payoffs_that_the_points_leave_open_are_named():
    games = read("".join(POINTS.splitlines(keepends=True)[:3]))
    assert "these payoffs are assumed: punishment 1." in games.warnings[1]


def test_reasoning_is_mapped_and_other_columns_are_named():
    games = read(f"{ROUNDS},why,mood\n1,1,x,y,C,D,I trust,calm\n", reasoning_b="why")
    assert games.cells[0].matches[0].turns[1, "b"].reasoning == "I trust"
    assert games.warnings[-1] == "These columns were left out: 'mood'."


def test_names_that_look_like_numbers_stay_as_written():
    assert played(read(f"{ROUNDS}\n1,1,007,3.50,C,C\n")) == [("007", "C", 3, "3.50", "C", 3)]


def test_otrees_player_1_has_seat_a():
    games = read(OTREE.replace("aaa", "zzz"), cooperate="1")
    assert played(games)[2:] == [("zzz", "C", 0, "ccc", "D", 300), ("zzz", "CD", 500, "bbb", "CC", 200)]


@pytest.mark.parametrize(("name", "matches"), [("AAA", 4), ("aaa.", 4), ("\uff41aa", 4), ("aab", 5)])
def test_a_mistyped_subject_is_fixed_or_named(name, matches):
    games = read(OTREE.replace("aaa", name, 1), cooperate="1")
    assert (len(played(games)), repr(name) in games.warnings[0]) == (matches, True)


def test_two_people_who_meet_again_play_a_new_match():
    again = "".join(line.replace(",1,s1", ",4,s1") for line in OTREE.splitlines(keepends=True)[1:5])
    assert [match[1] for match in played(read(OTREE + again, cooperate="1")) if match[3] == "bbb"] == [
        "C",
        "CD",
    ]


LONG = f"{ROUNDS},trial,cost\n" + "".join(
    f"{match},{n},x,y,C,D,{10 * match + 3 * n},{n * match}\n" for match in (1, 2, 3) for n in (1, 2, 3)
)


@pytest.mark.parametrize(
    ("text", "mapping", "field", "cause"),
    [
        ("name,age\nAnn,3\n", {}, "match", "not recognised.*One layout that works"),
        ("participant.code,pd.1.subsession.round_number\na,1\n", {}, None, "wide export.*per-app"),
        (LONG, {"move_a": "cost"}, "move_a", "'cost' does not look like moves"),
        (LONG, {"move_b": "agent_b"}, "move_b", "'agent_b' does not look like moves"),
        (LONG, {"round": "trial"}, "round", "'trial' does not seem to count"),
        (LONG, {"match": "trial"}, "match", "'trial' does not seem to name"),
        (LONG, {"match": "agent_a"}, "match", "repeats round 1"),
        (OTREE, {}, "cooperate", "ambiguous"),
        (OTREE.replace("0,2,1,s1", "0,1,1,s1"), {"cooperate": "1"}, "group", "Line 2.* 3 rows"),
        (AXELROD.replace(",CDDD", ",CDD"), {}, "move_a", "Line 3.*length is 4"),
        (AXELROD.replace("CDDD", "CDXD"), {}, "cooperate", "Line 2.*'X' is not a known move"),
        (b"PAR1 cut short", {}, None, "cannot be read as Parquet"),
        (b"PK\x03\x04 cut short", {}, None, "cannot be read as an .xlsx"),
        ('{"match": 1}\n{"match": \n', {}, None, "Line 2 is not a whole JSON object"),
    ],
)
def test_a_refusal_names_the_field_that_looks_wrong(text, mapping, field, cause):
    with pytest.raises(Invalid, match=cause) as refusal:
        read(text, **mapping)
    assert refusal.value.field == field
    assert "=" not in refusal.value.cause
