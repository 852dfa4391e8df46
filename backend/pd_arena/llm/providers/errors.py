"""A provider's errors, in their many shapes, as one kind of error with a sentence for the user."""

import json
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from pd_arena.llm.endpoints import Provider
from pd_arena.schema import storable

MAX_RETRY_AFTER = 60.0
MAX_QUOTED = 400

Kind = Literal["passing", "rate_limit", "parameter", "account", "model", "request", "prompt"]

# Rate-limit messages speak of quotas and link to billing pages, so neither word is enough.
_NO_CREDIT = re.compile(
    r"insufficient[ _](quota|credit|funds|balance)|billing_(error|hard_limit|not_active)|credit balance"
    r"|spend(ing)?[ _-](limit|cap)|usage[ _]limit",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(
    r"api[ _]key[ _](not valid|invalid|expired)|(invalid|incorrect|valid)[ _]api[ _]key", re.I
)
_NO_MODEL = re.compile(r"model_not_found|not a valid model", re.IGNORECASE)
_MODERATED = re.compile(r"moderat|flagged|content[ _](policy|filter)|guardrail", re.IGNORECASE)
_WAIT_IN_BODY = re.compile(r"(?:retryDelay\W+|retry in )(\d{1,9}(?:\.\d+)?)(ms|s)\b")


class ProviderError(Exception):
    """A call that failed. `calls.failures` decides what each `kind` means.

    `prompt` is about what one call said, so it tells nothing of other calls.
    """

    def __init__(
        self,
        kind: Kind,
        code: str,
        message: str,
        *,
        retry_after: float | None = None,
        maybe_billed: bool = False,
    ) -> None:
        super().__init__(message)
        self.kind: Kind = kind
        self.code = code
        self.message = message
        self.retry_after = retry_after
        self.maybe_billed = maybe_billed


@dataclass(frozen=True, slots=True)
class ErrorBody:
    """What an error's body says, whichever server's shape it has."""

    message: str = ""
    labels: str = ""  # its type and codes
    parameter: str = ""

    @property
    def quoted(self) -> str:
        text = " ".join(self.message.split())
        text = text if len(text) <= MAX_QUOTED else f"{text[:MAX_QUOTED]}…"
        return f' It said: "{text}"' if text else ""


def read_error_body(body: Any) -> ErrorBody:
    if isinstance(body, list) and body:  # Gemini wraps its error in a list
        return read_error_body(body[0])
    if not isinstance(body, dict):
        return ErrorBody(body if isinstance(body, str) else "")
    for wrapper in ("error", "detail", "message"):
        if isinstance(body.get(wrapper), dict | list):
            return read_error_body(body[wrapper])
    said = (body.get(name) for name in ("message", "error", "detail", "msg"))
    message = next((each for each in said if isinstance(each, str)), "")
    if isinstance(place := body.get("loc"), list):  # a server built on pydantic
        message = f"{'.'.join(map(str, place))}: {message}"
    labels = " ".join(str(body.get(name) or "") for name in ("type", "code", "details"))
    if isinstance(metadata := body.get("metadata"), dict):  # OpenRouter's, about the host behind it
        message = " ".join(filter(None, [message, _hosts_words(metadata)]))
        labels += " flagged" * ("flagged_input" in metadata or "reasons" in metadata)
    return ErrorBody(message, labels, str(body.get("param") or ""))


def _hosts_words(metadata: dict[str, Any]) -> str:
    raw, reasons = metadata.get("raw"), metadata.get("reasons")
    with suppress(TypeError, ValueError, RecursionError):
        raw = json.loads(raw)  # type: ignore[arg-type]
    words = read_error_body(raw).message or (
        ", ".join(map(str, reasons)) if isinstance(reasons, list) else ""
    )
    return storable(f"({metadata.get('provider_name') or 'The host'}: {words})") if words else ""


def status_error(
    provider: Provider, model: str, status: int, headers: Mapping[str, str], complaint: ErrorBody
) -> ProviderError:
    """The error for an HTTP status, with its cause and its fix."""
    words = f"{complaint.labels} {complaint.message}"
    who, key = provider.name, provider.key_setting

    def error(kind: Kind, code: str, cause: str, fix: str) -> ProviderError:
        message = f"{cause} (HTTP {status}); {fix}.{complaint.quoted}"
        return ProviderError(kind, code, message, retry_after=retry_after(headers, words))

    if status == 403 and _MODERATED.search(words):
        return error("prompt", "moderated", f"{who}'s moderation stopped this prompt", "reword the agent")
    if status == 402 or (status in (400, 403, 429) and _NO_CREDIT.search(words)):
        cause = f"The {who} account is out of credit or at its spend limit"
        return error("account", "no_credit", cause, "add credit or raise the limit")
    if status == 401 or (status == 400 and _BAD_KEY.search(words)):
        return error(
            "account", "bad_key", f"{who} refused the key", f"correct {key}, which is read at start-up"
        )
    if status == 403:
        fix = f"check that the key in {key} may use it"
        return error("account", "forbidden", f"{who} denied access to '{model}'", fix)
    if status == 429:
        fix = "wait, or lower PD_ARENA_CONCURRENCY or PD_ARENA_CALLS_PER_MINUTE"
        return error("rate_limit", "rate_limited", f"{who} is limiting the rate of calls", fix)
    if status in (408, 409) or status >= 500:
        return error("passing", "server_error", f"{who} failed to answer", "try again later")
    if status == 404 or _NO_MODEL.search(words):
        fix = f"check the model's name{_and_address(provider)}"
        return error("model", "unknown_model", f"{who} does not know the model '{model}'", fix)
    if status < 400:
        cause = f"{who} sent a redirect, which is not followed because it would carry the key elsewhere"
        return error("request", "redirected", cause, "put the final address in the settings")
    return error("request", "rejected", f"{who} rejected the request", "check the model and its parameters")


def malformed(provider: Provider, complaint: ErrorBody) -> ProviderError:
    """The error for a response that is no model's reply."""
    message = (
        f"{provider.name} answered with something that is not a model's reply; "
        f"check the provider's status{_and_address(provider)}.{complaint.quoted}"
    )
    return ProviderError("passing", "malformed_reply", message, maybe_billed=True)


def timed_out(provider: Provider, seconds: float) -> ProviderError:
    message = (
        f"{provider.name} did not answer within {seconds:g} s; "
        "try again later, or raise PD_ARENA_CALL_TIMEOUT_SECONDS."
    )
    return ProviderError("passing", "timeout", message, maybe_billed=True)


def connection_error(provider: Provider, error: BaseException) -> ProviderError:
    """The error for a failed connection. One that was refused is certainly not billed; a dropped one may be."""
    import aiohttp

    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
            secure = (
                " securely (its TLS handshake failed)" if isinstance(cause, aiohttp.ClientSSLError) else ""
            )
            message = (
                f"{provider.name} cannot be reached{secure}; "
                f"check that the server is running, the network{_and_address(provider)}."
            )
            return ProviderError("passing", "unreachable", message)
        cause = cause.__cause__
    message = f"The connection to {provider.name} was lost before it answered; check the network."
    return ProviderError("passing", "connection_lost", message, maybe_billed=True)


def _and_address(provider: Provider) -> str:
    return f" and the address in {provider.url_setting}" if provider.url_setting else ""


def retry_after(headers: Mapping[str, str], words: str) -> float | None:
    """The seconds that a server asks us to wait, by its headers or its words."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        written = headers.get(name, "")
        try:
            seconds = float(written) * unit
        except ValueError:
            try:
                seconds = parsedate_to_datetime(written).timestamp() - time.time()
            except (ValueError, OverflowError, OSError):
                continue
        if not math.isnan(seconds):
            return min(max(seconds, 0.0), MAX_RETRY_AFTER)
    if found := _WAIT_IN_BODY.search(words):  # Gemini sends no header
        return min(float(found[1]) / (1000 if found[2] == "ms" else 1), MAX_RETRY_AFTER)
    return None
