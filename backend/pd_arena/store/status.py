"""The states of a match or an experiment, and why one stopped."""

from typing import Literal

from pd_arena.schema import Public

Status = Literal["queued", "running", "waiting", "paused", "failed", "completed", "cancelled"]

ACTIVE: tuple[Status, ...] = ("queued", "running", "waiting")
RESUMABLE: tuple[Status, ...] = ("paused", "failed", "cancelled")
ENDED: tuple[Status, ...] = ("completed", "failed", "cancelled")


class Reason(Public):
    code: str
    message: str
