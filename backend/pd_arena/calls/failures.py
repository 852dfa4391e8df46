"""What a failed call means. No other module decides whether to try again, slow down, pause or fail."""

import random
from dataclasses import dataclass, replace

from pd_arena.db.tables.calls import CallState
from pd_arena.jobs.status import Stop
from pd_arena.llm.providers.errors import MAX_RETRY_AFTER, ProviderError
from pd_arena.schema import Reason
from pd_arena.settings import Settings

FEWEST_TRIES = 3
MOST_TRIES = 25


@dataclass(frozen=True, slots=True)
class Failure:
    """A call that gave nothing to use, and all that follows from it. The call log carries that out."""

    reason: Reason
    state: CallState = "failed"
    retry_seconds: float = 0  # before the next try, unless play stops
    quiet_seconds: float | None = None  # the provider gets fewer calls at once, and none for this long
    refuses_account: bool = False  # every run that uses this key is to pause
    stop: Stop | None = None
    stop_if_first: Stop | None = None  # in place of `stop`, while the model has answered no call


@dataclass(frozen=True, slots=True)
class Tries:
    """How one question has fared. Times are on the monotonic clock."""

    failed_at: list[float]  # each failure that was worth retrying
    provider_answered_at: float  # its latest answer to any call of this worker
    person_waits: bool


def judge(
    settings: Settings, error: ProviderError, reserved_usd: float | None, tries: Tries, now: float
) -> Failure:
    """Decide what a provider's error means, and note it in `tries`."""
    reason = Reason(code=error.code, message=error.message)
    failure = Failure(reason, lost_state(reserved_usd) if error.maybe_billed else "failed")
    one, every = Stop("failed", reason), Stop("failed", reason, spreads=True)
    match error.kind:
        case "parameter":  # the request is made again without it
            return failure
        case "account":
            return replace(failure, refuses_account=True, stop=pause_all(reason))
        case "model":
            return replace(failure, stop=every)
        case "request":  # once a model has answered, a rejected request is that one match's trouble
            return replace(failure, stop=one, stop_if_first=every)
        case "prompt":
            return replace(failure, stop=one)
        case "rate_limit":
            failure = replace(failure, quiet_seconds=error.retry_after or 0)
    tries.failed_at.append(now)
    if not _is_outage(settings, tries):
        return replace(failure, retry_seconds=backoff(settings, len(tries.failed_at), error))
    message = (
        f"Paused after {len(tries.failed_at)} tries in a row failed. {error.message} Resume when it is back."
    )
    return replace(failure, stop=pause_all(Reason(code="outage", message=message)))


def cut_prompt(message: str) -> Failure:
    """A server answered, but had read only a part of the prompt. It was paid for, and makes no move."""
    reason = Reason(code="context_length", message=message)
    return Failure(reason, "answered", stop=pause_all(reason))


def not_configured(error: Exception) -> Stop:
    """A worker lacks the provider that a run was started with."""
    return pause_all(Reason(code="not_configured", message=str(error)))


def unreadable(message: str) -> Stop:
    """A model's replies stated no move. That fails its match, and leaves the experiment's others alone."""
    return Stop("failed", Reason(code="unreadable_reply", message=message))


def bad_template(message: str) -> Stop:
    """A template passed its trial and then failed in play. No call was made with it."""
    return Stop("failed", Reason(code="bad_template", message=message))


def agent_failed(message: str) -> Stop:
    """An own agent raised, or answered with no move. That fails its match alone."""
    return Stop("failed", Reason(code="agent_failed", message=message))


def pause_all(reason: Reason) -> Stop:
    """Pause a whole experiment, for a cause that would meet every match and that its owner can remove."""
    return Stop("paused", reason, spreads=True)


def lost_state(reserved_usd: float | None) -> CallState:
    """The state of a call whose reply never came. A free model cannot have billed it."""
    return "failed" if reserved_usd == 0 else "unconfirmed"


def backoff(settings: Settings, tries: int, error: ProviderError) -> float:
    """Seconds to wait after `tries` failures. The jitter keeps matches from coming back all at once."""
    ceiling = settings.retry_base_seconds * 2.0 ** min(max(tries - 1, 0), 4)
    return max(random.uniform(ceiling / 2, ceiling), min(error.retry_after or 0.0, MAX_RETRY_AFTER))


def _is_outage(settings: Settings, tries: Tries) -> bool:
    """An outage is a provider that answers nobody. One unlucky call among many that work goes on longer."""
    count, first, last = len(tries.failed_at), tries.failed_at[0], tries.failed_at[-1]
    silent = last - max(first, tries.provider_answered_at) >= settings.outage_seconds
    lasting = last - first >= settings.outage_seconds
    return (count >= FEWEST_TRIES and (silent or tries.person_waits)) or (count >= MOST_TRIES and lasting)
