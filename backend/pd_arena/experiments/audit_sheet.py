"""The sheet on which an audit's replies are labelled: writing it, and reading its labels back."""

import codecs
import re
from collections.abc import Sequence
from pathlib import Path

from pydantic import Field

from pd_arena.agents.yaml_reader import quoted
from pd_arena.errors import Conflict, Invalid
from pd_arena.experiments.auditing import AuditLabel
from pd_arena.experiments.exporting.formats import Schema, open_writer
from pd_arena.experiments.importing.mapping import fold
from pd_arena.experiments.importing.sheet import open_sheet
from pd_arena.experiments.rounds_table import unguard
from pd_arena.schema import Public

COLUMNS = ("item", "audit", "round", "word_for_c", "word_for_d", "reply", "move")

_LONGEST_REPLY = 30_000  # Excel breaks a row at a cell of more than 32,767 characters
_LETTERS: dict[str, AuditLabel] = {"c": "C", "d": "D", "n": "N"}
_WORDS: dict[str, AuditLabel] = {"cooperate": "C", "defect": "D", "none": "N", "no_move": "N"}


class BlindReply(Public):
    """All that a labeller sees. Nothing here tells how the reply was read, or where to look that up."""

    code: str
    round: int = Field(description="The round that the model was asked to move in.")
    cooperate: str = Field(description="That game's word for C.")
    defect: str
    reply: str
    label: AuditLabel | None


def draw_name(experiment_id: int, seed: int) -> str:
    return f"experiment {experiment_id} (seed {seed})"


def write_sheet(name: str, replies: Sequence[BlindReply]) -> bytes:
    """CSV, with the mark without which Excel takes it for another encoding."""
    rows = [
        (each.code, name, str(each.round), each.cooperate, each.defect, _shortened(each.reply), each.label)
        for each in replies
    ]
    writer = open_writer("csv", Schema(dict.fromkeys(COLUMNS, "text"), {}))
    return codecs.BOM_UTF8 + writer.write(dict(zip(COLUMNS, zip(*rows, strict=True), strict=True)))


def letter_warnings(replies: Sequence[BlindReply]) -> list[str]:
    """A warning if copying a game's own word into the sheet would give another label."""
    clashes = any(
        _label_of(word, each) != label
        for each in replies
        for word, label in ((each.cooperate, "C"), (each.defect, "D"))
    )
    return [
        "A game here uses C, D or N with another meaning. As a label, C always means cooperate, D defect and N no "
        "move, so do not copy the reply's letter."
    ] * clashes


def save_sheet(path: Path, sheet: bytes) -> None:
    """Write a sheet, but over nothing other than a sheet with nothing filled in."""
    if path.suffix.lower() in (".xlsx", ".xls"):
        raise Invalid(f"The sheet is CSV, which Excel opens too; name it {path.with_suffix('.csv')}.")
    try:
        if path.is_file() and _holds_work(path.read_bytes()):
            raise Conflict(
                f"{path} holds labels or other work, so it was not replaced. Score it, or name another file."
            )
        path.write_bytes(sheet)
    except OSError as error:
        raise Invalid(f"Cannot write {path} ({error.strerror}). Check the path.") from None


def read_labels(data: bytes, name: str, replies: Sequence[BlindReply]) -> dict[str, AuditLabel]:
    """The labels that a sheet gives to the `replies` of the draw `name`, by code. An empty cell gives none."""
    by_code, texts = {each.code: each for each in replies}, {_gist(each.reply) for each in replies}
    labels: dict[str, AuditLabel] = {}
    lines: dict[str, int] = {}
    for line, row in _rows(data):
        code, given = row["item"].lower(), row["move"]
        if code not in by_code:
            if given or code.startswith("item-"):
                raise _unknown_item(line, row, name)
            continue
        if not given:
            continue
        where, reply = f"Line {line} ({code})", by_code[code]
        if (gist := _gist(row.get("reply", ""))) and gist in texts and gist != _gist(reply.reply):
            raise Invalid(
                f"{where} holds the reply of another item, as if only some columns were sorted. "
                "Undo that, and sort whole rows."
            )
        if (label := _label_of(given, reply)) is None:
            raise Invalid(
                f"{where} has {quoted(given)} as its move. Write C, D or N (no move stated), or leave it empty."
            )
        if labels.setdefault(code, label) != label:
            raise Invalid(f"{where} has another move than line {lines[code]} has for that item; keep one.")
        lines[code] = line
    return labels


def _holds_work(data: bytes) -> bool:
    try:
        return bool(data) and any(row["move"] or tuple(row) != COLUMNS for _, row in _rows(data))
    except Invalid:
        return True


def _rows(data: bytes) -> list[tuple[int, dict[str, str]]]:
    try:
        sheet = open_sheet(data, set(COLUMNS))
    except Invalid as error:
        if "no table" in str(error) or "no rows" in str(error):  # its advice is for a file of games
            raise Invalid("The file has no rows with the columns 'item' and 'move'.") from None
        raise
    header = [fold(name) for name in sheet.header]
    for name in ("item", "move"):
        if header.count(name) != 1:
            raise Invalid(
                f"The sheet needs exactly one column named '{name}', and has {header.count(name) or 'none'}. "
                "Keep the header as it was drawn."
            )
    return [
        (line, {name: unguard(cell).strip() for name, cell in zip(header, cells, strict=True)})
        for line, cells in sheet.rows()
    ]


def _unknown_item(line: int, row: dict[str, str], name: str) -> Invalid:
    if not row["item"]:
        return Invalid(f"Line {line} has a move but no item. Put its item back, or delete the row.")
    if row.get("audit", "") not in ("", name):
        return Invalid(
            f"Line {line} is from the audit of {quoted(row['audit'])}, and this is the audit of {name}. "
            "Check the experiment's number and the file."
        )
    return Invalid(
        f"Line {line} has the item {quoted(row['item'])}, which is not in the sample of {name}. "
        "It was edited, or it is from another draw."
    )


def _label_of(given: str, reply: BlindReply) -> AuditLabel | None:
    """The three letters always have their own meaning, even in a game that calls cooperating D."""
    own: dict[str, AuditLabel] = {fold(reply.cooperate): "C", fold(reply.defect): "D"}
    return (_WORDS | own | _LETTERS).get(fold(given.rstrip(".")))


def _gist(text: str) -> str:
    """What is left of a reply whatever a spreadsheet did to its line breaks and accents."""
    return re.sub("[^a-z]+", "", text.lower())


def _shortened(text: str) -> str:
    if len(text) <= _LONGEST_REPLY:
        return text
    half, left_out = _LONGEST_REPLY // 2, len(text) - _LONGEST_REPLY
    return (
        f"{text[:half]}\n[{left_out:,} characters are left out. The audit's page has them.]\n{text[-half:]}"
    )
