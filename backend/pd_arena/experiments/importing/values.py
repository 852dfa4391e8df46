"""One value of a file, as people and spreadsheets write it. Each error says what it should be."""

import json
import re
import typing
import unicodedata
from functools import partial

from pd_arena.agents.definition import PersonaType
from pd_arena.agents.yaml_reader import quoted
from pd_arena.errors import Invalid
from pd_arena.experiments.design import MAX_MATCHES
from pd_arena.experiments.importing.mapping import fold
from pd_arena.experiments.rounds_table import level_from_text, unguard
from pd_arena.game.rules import MAX_ROUNDS
from pd_arena.schema import MAX_NAME, MAX_SEED, MAX_TEXT

Ending = typing.Literal["completed", "failed", "cancelled"]

# Models write more than the limit on text, and an export must import back. A remote agent's answer has up to 2 MB.
MAX_MODEL_TEXT = 2_500_000
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "."}
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]{1,2})?")
_FLAGS = dict.fromkeys(("true", "yes", "1"), True) | dict.fromkeys(("false", "no", "0"), False)
_STATUSES: dict[str, Ending] = {
    **dict.fromkeys(("completed", "complete", "finished", "done", "ok"), "completed"),
    **dict.fromkeys(("failed", "error"), "failed"),
    # Nothing here can play on a match that was exported in mid-play.
    **dict.fromkeys(("cancelled", "canceled", "queued", "running", "waiting", "paused"), "cancelled"),
}


def symbol(text: str) -> str:
    """A word or number without what spreadsheets and typists add to it: `C ` is `c`, and `1.0` is `1`."""
    text = unicodedata.normalize("NFKC", unguard(text)).replace("\u200b", "").strip().casefold()
    return re.sub(r"^(-?[0-9]+)[.,]0{1,2}$", r"\1", text).replace("−", "-")


def is_missing(text: str) -> bool:
    return symbol(text) in _MISSING


def optional_name(text: str) -> str | None:
    name = unicodedata.normalize("NFC", unguard(text)).replace("\xa0", " ").strip()
    if len(name) > MAX_NAME:
        raise Invalid(f"{quoted(name)} is longer than the limit of {MAX_NAME} characters; shorten it.")
    return name or None


def name(text: str) -> str:
    """Read a cell that must hold a name."""
    if (found := optional_name(text)) is None:
        raise Invalid("the value is missing; fill it in on every row, or remove the row.")
    return found


def number(text: str) -> float | None:
    """Read a number, with a decimal point or comma. None if the cell is empty."""
    plain = symbol(text)
    if plain in _MISSING:
        return None
    if re.fullmatch(r"-?[1-9][0-9]{0,2},[0-9]{3}", plain):
        raise Invalid(f"{quoted(text)} could be thousands or decimals; write it without the comma.")
    if not _NUMBER.fullmatch(plain := plain.replace(",", ".")) or len(plain) > 40:
        raise Invalid(f"{quoted(text)} is not a number; correct it.")
    return float(plain)


def _between(text: str, low: float, high: float, what: str, *, whole: bool = False) -> float | None:
    found = number(text)
    if found is not None and not (low <= found <= high and (found.is_integer() or not whole)):
        raise Invalid(f"{quoted(text)} is not {what} from {low:,} to {high:,}; correct it.")
    return found


def _whole(text: str, high: int) -> int | None:
    if re.fullmatch(r"[1-9][0-9]{0,2}([.,\s][0-9]{3})+", text):  # in a count, marks can only group thousands
        text = re.sub("[^0-9]", "", text)
    found = _between(text, 0, high, "a whole number", whole=True)
    return None if found is None else int(found)


def round_number(text: str) -> int:
    if (found := _whole(text, MAX_SEED)) is None:
        raise Invalid("the round's number is missing; fill it in, or remove the row.")
    if found > MAX_ROUNDS:
        raise Invalid(
            f"round {found:,} is past the limit of {MAX_ROUNDS:,} rounds in a match; shorten the match."
        )
    return found


replicate = partial(_whole, high=10**9)
match_count = partial(_whole, high=MAX_MATCHES)
seed = partial(_whole, high=MAX_SEED)
points = partial(_between, low=-(10**9), high=10**9, what="a payoff")
chance = partial(_between, low=0, high=1, what="a probability")


def flag(text: str) -> bool | None:
    """Read true or false. None if the cell is empty."""
    if (plain := symbol(text)) in _MISSING:
        return None
    if plain not in _FLAGS:
        raise Invalid(f"{quoted(text)} should be true or false; correct it.")
    return _FLAGS[plain]


def status(text: str) -> Ending:
    """Read how a match ended. An empty cell means that it was completed."""
    if (plain := symbol(text) or "completed") not in _STATUSES:
        raise Invalid(
            f"{quoted(text)} should be completed, failed or cancelled; correct it or rename the column."
        )
    return _STATUSES[plain]


def persona_type(text: str) -> str | None:
    if is_missing(text):
        return None
    if fold(text) not in (known := typing.get_args(PersonaType)):
        raise Invalid(f"{quoted(text)} should be one of {', '.join(known)}; correct it or rename the column.")
    return fold(text)


def level(text: str) -> str | None:
    """A factor's level as JSON, which unlike the level itself can be hashed."""
    if len(text) > 2 * MAX_TEXT:  # room for JSON's escapes
        raise _too_long(MAX_TEXT)
    if not (text := unguard(text).strip()):
        return None
    found = level_from_text(text)
    if len(text) > MAX_TEXT and _longest_text(found) > MAX_TEXT:
        raise _too_long(MAX_TEXT)
    return json.dumps(found)


def _longest_text(value: object) -> int:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return max(map(_longest_text, value), default=0)
    return len(value) if isinstance(value, str) else 0


def settings(text: str) -> str | None:
    """Read a game's settings, a JSON object. In a file that is not ours, this column may hold anything."""
    found = level(text)
    return found if found and found.startswith("{") else None


def prose(text: str, most: int = MAX_TEXT) -> str | None:
    """Read free text of at most `most` characters."""
    if len(text := unguard(text)) > most:
        raise _too_long(most)
    return text or None


def _too_long(most: int) -> Invalid:
    return Invalid(f"the value is longer than the limit of {most:,} characters; shorten it.")
