"""An audit's figures in words, as the terminal, the report and the methods paragraph give them."""

import math

from pd_arena.experiments.auditing import ErrorKind, ErrorRate

KINDS: dict[ErrorKind, tuple[str, str]] = {
    "wrong": ("Wrong move", "The reply states one move, and the reader found the other."),
    "invented": ("Invented move", "The reply states no move, and the reader found one."),
    "missed": ("Missed move", "The reply states a move, and the reader found none."),
}


def share_text(share: float | None) -> str:
    """A share in per cent, with enough decimals that a rare error does not read as none."""
    if share is None:
        return "–"
    return f"{share:.{max(1, -2 - math.floor(math.log10(share)))}%}" if 0 < share < 1 else f"{share:.0%}"


def interval_text(rate: ErrorRate) -> str:
    return (
        "cannot occur" if rate.ci_low is None else f"{share_text(rate.ci_low)} to {share_text(rate.ci_high)}"
    )
