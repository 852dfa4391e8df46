"""A log handler that counts a repeated warning, and does not write it again and again."""

import logging
import threading
import time
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, TextIO

REPEAT_SECONDS = 30

# What differs between two records that say the same. The arguments and the error are compared as text.
_INCIDENTAL = {
    *("created", "msecs", "relativeCreated", "thread", "threadName", "taskName"),
    *("msg", "args", "message", "exc_info", "exc_text"),
}


@dataclass(slots=True)
class _Repeats:
    fields: dict[str, Any]
    until: float
    count: int = 0


class CountingHandler(logging.StreamHandler[TextIO]):
    """Writes a warning or an error at once, and its repeats of the next `seconds` as one record with their count."""

    def __init__(self, stream: TextIO | None = None, seconds: float = REPEAT_SECONDS) -> None:
        super().__init__(stream)
        self._seconds = seconds
        self._recent: dict[Hashable, _Repeats] = {}  # the oldest first
        self._timer: threading.Timer | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            try:
                if self._is_repeat(record):
                    return
            except Exception:  # as in any handler, a faulty record must not fail the code that logs it
                self.handleError(record)
                return
        super().emit(record)

    def close(self) -> None:
        self._write_counts(float("inf"))
        super().close()

    def _is_repeat(self, record: logging.LogRecord) -> bool:
        fields = {name: value for name, value in vars(record).items() if name not in _INCIDENTAL}
        fields["msg"] = record.getMessage()
        key = repr(fields), repr(record.exc_info and record.exc_info[1])
        if repeats := self._recent.get(key):
            repeats.count += 1
            return True
        self._recent[key] = _Repeats(fields, time.monotonic() + self._seconds)
        if self._timer is None:
            self._write_counts(time.monotonic())
        return False

    def _write_counts(self, now: float) -> None:
        """Write the counts that are due, and come back for the next."""
        self.acquire()
        try:
            if self._timer:
                self._timer.cancel()
                self._timer = None
            for key, repeats in list(self._recent.items()):
                if repeats.until > now:
                    wait = repeats.until - time.monotonic()
                    self._timer = threading.Timer(wait, self._write_counts, [repeats.until])
                    self._timer.daemon = True
                    self._timer.start()
                    return
                del self._recent[key]
                if repeats.count:
                    super().emit(logging.makeLogRecord({**repeats.fields, "repeats": repeats.count}))
        finally:
            self.release()
