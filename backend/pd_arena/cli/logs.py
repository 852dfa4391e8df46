"""Logs on standard error, as text or JSON lines, with no secret in them."""

import json
import logging
import re
from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote

from pd_arena.cli.repeats import CountingHandler
from pd_arena.llm.endpoints import configured_keys, provider_names, provider_of
from pd_arena.llm.providers.base import Scrubber
from pd_arena.settings import Settings

# Whatever else a record holds came from `extra=`. Uvicorn adds a coloured copy of its message that way.
_BUILT_IN = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}
_PASSWORD = re.compile(r"(://[^\s:/@]*:)(\S+)(?=@)|([?&]password=)([^\s&]+)")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def start_logging(settings: Settings) -> None:
    handler = CountingHandler()
    handler.setFormatter(LogFormatter(settings))
    level = logging.getLevelNamesMapping()[settings.log_level.upper()]
    # Below warnings, libraries log whole prompts and headers.
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)
    logging.getLogger("pd_arena").setLevel(level)
    logging.getLogger("dbos").addHandler(logging.NullHandler())  # or it adds a handler that does not scrub
    logging.captureWarnings(True)


class LogFormatter(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._as_json = settings.log_format == "json"
        urls = [settings.database_url, *(provider_of(settings, n).base_url for n in provider_names(settings))]
        passwords = [found[2] or found[4] for url in urls for found in _PASSWORD.finditer(url)]
        self._scrubber = Scrubber([*configured_keys(settings), *passwords, *map(unquote, passwords)])

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message = self._scrub(record.getMessage())
        facts = {name: self._fact(value) for name, value in vars(record).items() if name not in _BUILT_IN}
        trace = self._scrub(self.formatException(record.exc_info)) if record.exc_info else None
        if self._as_json:
            entry = {
                "time": time,
                "level": record.levelname.lower(),
                "logger": record.name,
                "message": message,
            }
            return json.dumps(facts | entry | ({"exception": trace} if trace else {}))
        pairs = "".join(f" {name}={json.dumps(value)}" for name, value in facts.items())
        text = f"{time} {record.levelname} {record.name}: {message.rstrip()}{pairs}"
        # Indented, so that a line break in somebody's text cannot pass for a record of its own.
        return _CONTROL.sub(" ", f"{text}\n{trace}" if trace else text).replace("\n", "\n    ")

    def _fact(self, value: Any) -> Any:
        return value if value is None or isinstance(value, int | float) else self._scrub(str(value))

    def _scrub(self, text: str) -> str:
        return _PASSWORD.sub(lambda found: f"{found[1] or found[3]}[key]", self._scrubber.text(text))
