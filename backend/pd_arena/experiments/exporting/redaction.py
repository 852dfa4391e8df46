"""Keeping keys, addresses and paths out of files that are made to be shared."""

import re
from dataclasses import dataclass
from typing import Any

from pd_arena.llm.endpoints import configured_addresses, configured_keys
from pd_arena.llm.providers.base import Json, Scrubber
from pd_arena.schema import Reason
from pd_arena.settings import Settings, limit_name

# All else in a request comes from an endpoint's `extra_body`, or from OpenRouter's routing.
REQUEST_FIELDS = (
    *("model", "system", "messages", "tools", "tool_choice", "response_format", "output_config"),
    *("max_tokens", "max_completion_tokens", "temperature", "top_p", "reasoning_effort"),
    *("service_tier", "logprobs", "top_logprobs"),
)

_ADDRESS = re.compile(
    r"\b[a-z][a-z0-9+]{1,20}://[^\s\"'<>]*[^\s\"'<>.,;)]"
    r"|\b(?:\d{1,3}\.){3}\d{1,3}(?::\d{1,5})?\b"
    r"|\b(?:localhost|[\w.-]{1,200}\.(?!py:)[a-z]{2,20}):\d{2,5}\b"
    r"|(?<=\bhost=')[^']+",
    re.IGNORECASE,
)
_FOLDER = re.compile(r'(?<=File ")[^"\n]*[/\\]')
_NAMES_A_SECRET = re.compile("key|token|secret|password|auth|credential", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Redactor:
    """Takes this server's keys, addresses and folders out of what is exported."""

    scrubber: Scrubber

    def text(self, text: str) -> str:
        """Text without the keys and addresses that the settings name."""
        return self.scrubber.text(text)

    def reason(self, reason: Reason | None) -> Reason | None:
        """An error may quote a server or a traceback, and so name any address or folder."""
        if reason is None:
            return None
        cause = reason.cause and self._message(reason.cause)
        return reason.model_copy(update={"message": self._message(reason.message), "cause": cause})

    def request(self, provider: str, body: Json) -> Json:
        """A request without the secrets among the fields that an endpoint added to it."""
        if provider.startswith(limit_name("")):
            return body
        return {
            name: each if name in REQUEST_FIELDS else self._added(name, each) for name, each in body.items()
        }

    def _message(self, text: str) -> str:
        return self.text(_FOLDER.sub("", _ADDRESS.sub("[address]", text)))

    def _added(self, name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {inner: self._added(f"{name} {inner}", each) for inner, each in value.items()}
        if isinstance(value, list):
            return [self._added(name, each) for each in value]
        if not isinstance(value, str):
            return value
        return "[key]" if _NAMES_A_SECRET.search(name) else self._message(value)


def redactor_of(settings: Settings) -> Redactor:
    return Redactor(Scrubber(configured_keys(settings), configured_addresses(settings)))
