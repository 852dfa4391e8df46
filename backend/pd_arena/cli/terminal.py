"""Writing to the terminal."""

import math
import re
import textwrap
from collections.abc import Iterable

from rich.console import Console

from pd_arena.store.ledgers import Usage
from pd_arena.store.status import Reason, Status

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")


def console(*, stderr: bool = False) -> Console:
    """Markup is off: what users and models wrote is shown as text."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


def room(out: Console) -> int | None:
    """The columns of a terminal. A pipe or a file has no limit, so that each line can be searched whole."""
    return out.width if out.is_terminal else None


def wrapped(line: str, width: int | None, indent: int = 0) -> str:
    """Broken between words, so that a path or a name stays whole. Later lines are indented."""
    if width is None or len(line) <= width:
        return line
    return textwrap.fill(
        line, width, subsequent_indent=" " * indent, break_long_words=False, break_on_hyphens=False
    )


def say(text: str, *, stderr: bool = False, style: str | None = None) -> None:
    out = console(stderr=stderr)
    lines = (wrapped(line, room(out), len(line) - len(line.lstrip())) for line in text.split("\n"))
    out.print("\n".join(lines), style=style)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(one_line(f"Warning: {warning}"), stderr=True)


def say_stopped(title: str, status: Status, why: Reason | None, go_on: str) -> None:
    """`go_on` holds a command, so it is left unbroken for copying."""
    state = "has failed" if status == "failed" else f"is {status}"
    cause = for_a_command(why.message) if why and why.code != "paused" else ""  # that one adds nothing
    say(one_line(f"{title} {state}. {cause}"), stderr=True)
    console(stderr=True).print(go_on)


def for_a_command(message: str) -> str:
    """Messages are written for a server, which has fields and needs restarts. A command has flags."""
    return re.sub(r",? and restart(?=\.)", "", message).replace("Or use simulate", "Or add --simulate")


def one_line(text: str) -> str:
    """Without the control characters with which a reply could steer the terminal."""
    return " ".join(_CONTROL.sub(" ", text).split())


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def percent(share: float) -> str:
    """0% means never and 100% always, so nothing else is rounded to them."""
    decimals = 0
    while 0 < share < 1 and round(share * 100, decimals) in (0, 100):
        decimals += 1
    return f"{share:.{decimals}%}"


def dollars(amount: float | None) -> str:
    """With two digits that count at the least, so that no cost looks free."""
    if amount is None:
        return "cost unknown"
    if not amount:
        return "$0"
    return f"${amount:,.{2 if amount >= 0.1 else max(4, 1 - math.floor(math.log10(amount)))}f}"


def describe_duration(hours: float) -> str:
    if hours < 1 / 60:
        return "under a minute"
    return f"about {count(round(hours * 60), 'minute')}" if hours < 1.5 else f"about {hours:,.1f} hours"


def describe_usage(usage: Usage) -> str:
    tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
    text = f"{count(usage.calls, 'call')}, {tokens}, {dollars(usage.cost_usd)}"
    if usage.unconfirmed_calls:
        text += f"; {count(usage.unconfirmed_calls, 'lost call')} may also have been billed"
    return f"{text}."
