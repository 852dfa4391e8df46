"""Saved runs name the reader that read them, so a reader that reads otherwise needs a new version."""

import hashlib
import json

from pd_arena.llm.reading import READER_VERSION
from pd_arena.llm.reading.moves import read_move, reasoning_of
from tests.llm.reading.test_corpora import CORPORA

# Only the rows that each corpus had then count, so add new ones at its end.
ROWS = {
    "replies": 51,
    "replies_smollm2": 70,
    "replies_written": 1833,
    "replies_hard": 47,
    "replies_traps": 339,
}
DIGESTS = {1: "68697cabe40ae7f7"}


def test_the_corpora_read_as_they_did_under_this_version():
    readings = []
    for name, size in ROWS.items():
        for row in CORPORA[name][:size]:
            labels = tuple(row["labels"]) if "labels" in row else None
            found = read_move(
                row["reply"], labels=labels, round_number=row.get("round"), cut_off=row.get("cut_off", False)
            )
            readings.append((found.value, found.rule, found.quote, reasoning_of(row["reply"], labels=labels)))
    digest = hashlib.sha256(json.dumps(readings).encode()).hexdigest()[:16]
    assert DIGESTS.get(READER_VERSION) == digest, "Raise READER_VERSION, and add the new digest under it."
