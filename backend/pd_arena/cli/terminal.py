"""Writing to the terminal."""

import math
import re
import textwrap
from collections.abc import Iterable

from rich.console import Console

from pd_arena.calls.budgets import Usage
from pd_arena.schema import Reason, Status, counted

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")
_ADVICE: dict[str | None, str] = {
    "simulate": "Or add --simulate to play the personas by their rules.",
}


def console(*, stderr: bool = False) -> Console:
    """Where to print. Markup is off, so that what users and models wrote is shown as text."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


def room(out: Console) -> int | None:
    """The columns of a terminal. A pipe or a file has no limit, so that each line can be searched whole."""
    return out.width if out.is_terminal else None


def wrapped(line: str, width: int | None, indent: int = 0) -> str:
    """A line broken between words, so that a path or a name stays whole. Later lines are indented."""
    if width is None or len(line) <= width:
        return line
    return textwrap.fill(
        line, width, subsequent_indent=" " * indent, break_long_words=False, break_on_hyphens=False
    )


def say(text: str, *, stderr: bool = False, style: str | None = None) -> None:
    """Print text, wrapped to the terminal's width."""
    out = console(stderr=stderr)
    lines = (wrapped(line, room(out), len(line) - len(line.lstrip())) for line in text.split("\n"))
    out.print("\n".join(lines), style=style)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(one_line(f"Warning: {warning}"), stderr=True)


def say_stopped(title: str, status: Status, why: Reason | None, go_on: str) -> None:
    """Say why something stopped. `go_on` holds a command, so it is left unbroken for copying."""
    state = "has failed" if status == "failed" else f"is {status}"
    cause = for_a_command(why) if why and why.code != "paused" else ""  # that one adds nothing
    say_error(f"{title} {state}. {cause}")
    console(stderr=True).print(go_on)


def say_error(text: str) -> None:
    """Say what went wrong. An agent's traceback, which follows an empty line, keeps its lines."""
    cause, _, trace = text.partition("\n\nTraceback ")
    say(one_line(cause), stderr=True)
    for line in f"Traceback {trace}".split("\n") if trace else ():
        console(stderr=True).print(_CONTROL.sub(" ", line))


def for_a_command(message: Reason | str) -> str:
    """A reason with its advice in the command line's terms, which are flags and not fields."""
    if isinstance(message, str):
        return message
    return f"{message.cause} {_ADVICE[message.field]}" if message.field in _ADVICE else message.message


def one_line(text: str) -> str:
    """Text on one line, without the control characters with which a reply could steer the terminal."""
    return " ".join(_CONTROL.sub(" ", text).split())


def percent(share: float) -> str:
    """A share in per cent. 0% means never and 100% always, so nothing else is rounded to them."""
    decimals = 0
    while 0 < share < 1 and round(share * 100, decimals) in (0, 100):
        decimals += 1
    return f"{share:.{decimals}%}"


def dollars(amount: float | None) -> str:
    """An amount with at least two digits that count, so that no cost looks free."""
    if amount is None:
        return "cost unknown"
    if not amount:
        return "$0"
    return f"${amount:,.{2 if amount >= 0.1 else max(4, 1 - math.floor(math.log10(amount)))}f}"


def describe_duration(hours: float) -> str:
    if hours < 1 / 60:
        return "under a minute"
    return f"about {counted(round(hours * 60), 'minute')}" if hours < 1.5 else f"about {hours:,.1f} hours"


def describe_usage(usage: Usage) -> str:
    tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
    text = f"{counted(usage.calls, 'call')}, {tokens}, {dollars(usage.cost_usd)}"
    if usage.unconfirmed_calls:
        text += f"; {counted(usage.unconfirmed_calls, 'lost call')} may also have been billed"
    return f"{text}."
