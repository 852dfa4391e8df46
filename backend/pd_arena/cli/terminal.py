"""Writing to the terminal."""

import re

from rich.console import Console

from pd_arena.store.ledgers import Usage

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")


def console(*, stderr: bool = False) -> Console:
    """Markup is off: what users and models wrote is shown as text."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


def one_line(text: str) -> str:
    """Without the control characters with which a reply could steer the terminal."""
    return " ".join(_CONTROL.sub(" ", text).split())


def describe_usage(usage: Usage) -> str:
    cost = "cost unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    text = f"{usage.calls:,} calls, {usage.input_tokens:,} tokens in, {usage.output_tokens:,} out, {cost}"
    if usage.unconfirmed_calls:
        text += f"; {usage.unconfirmed_calls:,} more were lost and may have been billed"
    return f"{text}."
