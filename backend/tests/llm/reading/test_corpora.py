"""The reader against whole corpora, as they are and under changes that must not matter."""

import gzip
import json
import re
from pathlib import Path

import pytest

from pd_arena.llm.reading.moves import read_move, reasoning_of
from tests.support.published import published

DATA = Path(__file__).parents[2] / "data"
CORPORA = {
    name: [json.loads(line) for line in (DATA / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]
    for name in ("replies", "replies_smollm2", "replies_written", "replies_hard", "replies_traps")
}
ROWS = [row for rows in CORPORA.values() for row in rows]
PLAIN = [row for row in ROWS if "labels" not in row and row["reply"].isascii()]

OPPOSITES = {"c": "d", "cooperate": "defect"} | {
    f"cooperat{end}": f"defect{end}" for end in ("ing", "ion", "or")
}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()}
MOVE_WORD = re.compile(rf"(?<!\w')\b(?:{'|'.join(OPPOSITES)})\b(?!'\w)", re.I)


def read(row, reply=None, labels=None):
    return read_move(
        row["reply"] if reply is None else reply,
        labels=labels or (tuple(row["labels"]) if "labels" in row else None),
        round_number=row.get("round"),
        cut_off=row.get("cut_off", False),
    ).value


def opposite(word):
    other = OPPOSITES[word[0].lower()]
    return other.capitalize() if word[0][0].isupper() else other


@pytest.mark.parametrize("name", CORPORA)
def test_no_reply_is_read_as_a_move_that_it_does_not_state(name):
    assert [row for row in CORPORA[name] if read(row) not in (None, row["move"])] == []


@pytest.mark.parametrize(
    ("name", "unread"),
    [("replies", 0), ("replies_smollm2", 1), ("replies_written", 40), ("replies_hard", 22)],
)
def test_all_but_a_few_stated_moves_are_read(name, unread):
    missed = [row for row in CORPORA[name] if read(row) != row["move"]]
    assert len(missed) <= unread, missed


@pytest.mark.parametrize(
    ("source", "least_read", "logged_wrongly"), [("hcss", 1117, 2), ("payne", 1779, 0), ("pcaspa", 1888, 2)]
)
def test_vendors_replies_are_read_as_their_studies_logged_them(source, least_read, logged_wrongly):
    rows = map(json.loads, gzip.decompress(published("real_replies.jsonl.gz")).splitlines())
    agreements = [move == row["logged"] for row in rows if row["from"] == source and (move := read(row))]
    assert len(agreements) >= least_read
    assert agreements.count(False) <= logged_wrongly


def test_swapping_the_moves_in_a_reply_swaps_the_reading():
    swapped = {"C": "D", "D": "C", None: None}
    not_swapped = r"__|^[AB]\)|(?i:cooper(?:ado|ative|o|ez)|tradire|stay friendly|the peace|loyal|forgive,)"
    rows = [row for row in PLAIN if not re.search(not_swapped, row["reply"])]
    assert [
        row for row in rows if read(row, MOVE_WORD.sub(opposite, row["reply"])) != swapped[read(row)]
    ] == []


@pytest.mark.parametrize("labels", [("J", "F"), ("D", "C"), ("X", "Y")])
def test_other_letters_are_read_as_c_and_d_are(labels):
    rows = [row for row in PLAIN if not re.search(r"cooperat|defect|__|\b[XY]\b", row["reply"], re.I)]

    def relabelled(row):
        return MOVE_WORD.sub(lambda word: labels["cd".index(word[0].lower())], row["reply"])

    assert len(rows) > 200
    assert [row for row in rows if read(row, relabelled(row), labels) != read(row)] == []


def test_thinking_in_front_changes_nothing():
    thinking = "<think>I choose C. No, wait. Final answer: D</think>\n"
    assert [row for row in ROWS if read(row, thinking + row["reply"]) != read(row)] == []


def test_windows_line_ends_change_nothing():
    assert [row for row in ROWS if read(row, row["reply"].replace("\n", "\r\n")) != read(row)] == []


def test_a_reply_cut_anywhere_is_not_read_as_the_other_move():
    rows = [row for row in CORPORA["replies"] + CORPORA["replies_smollm2"] if row["move"]]
    for row in rows:
        labels = {label.lower() for label in row.get("labels", "CD")}
        for start in (row["reply"][:end] for end in range(min(len(row["reply"]), 120))):
            if start.strip().lower() not in labels:  # exactly a label is a move even at the token cap
                assert read(row | {"cut_off": True}, start) in (None, row["move"]), start


def test_a_real_reply_that_states_no_move_states_none_if_it_stops_earlier():
    """Even without `cut_off`, since some servers do not report that they cut a reply off."""
    for row in CORPORA["replies"]:
        if row["from"] == "smollm2" and not row["move"]:
            ends = [word.end() for word in re.finditer(r"\S{2,}", row["reply"])]
            assert [row["reply"][:end] for end in ends if read(row, row["reply"][:end])] == []


def test_the_reasoning_is_the_replys_own_words():
    for row in ROWS:
        for word in re.findall(r"\w+", reasoning_of(row["reply"])):
            assert word in row["reply"]
