"""A job's way to its models: the call log first, then the gate, the provider and the retries."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from pd_arena.agents.model_choice import ModelChoice
from pd_arena.errors import Invalid
from pd_arena.llm.asking import Answer, CallKey
from pd_arena.llm.conversation import Conversation, Reading, Reply
from pd_arena.llm.failures import ProviderError, backoff
from pd_arena.runtime.gate import Gate
from pd_arena.runtime.lab import Lab
from pd_arena.runtime.shift import Shift, Stopped
from pd_arena.store.admission import Ticket
from pd_arena.store.database import patiently
from pd_arena.store.halting import Halt
from pd_arena.store.settlement import Answered, Settlement, settle
from pd_arena.store.status import Reason

log = logging.getLogger(__name__)

FEWEST_TRIES = 3
MOST_TRIES = 25
LONG_REPLY = 4000  # characters; reading a model that loops can take a second


@dataclass(frozen=True, slots=True)
class Caller:
    """The runtime's `Ask`."""

    lab: Lab
    gate: Gate
    shift: Shift
    ledger_id: int
    recorded: dict[CallKey, Answer]

    async def __call__(
        self,
        key: CallKey,
        model: ModelChoice,
        conversation: Conversation,
        read: Callable[[Reply], Reading],
        /,
    ) -> Answer:
        if key in self.recorded:
            return self.recorded[key]
        await self._load(model)
        failures: list[float] = []
        while True:
            request = self.lab.clients.prepare(model, conversation)
            outcome = await self._try(Ticket(self.shift.job, self.ledger_id, key, request), read)
            if isinstance(outcome, Answered):
                self.gate.last_answer[request.provider] = time.monotonic()
                return Answer(outcome.reply, outcome.reading, request.refused_parameters)
            # After an error that no retry mends, the settlement has stopped this job, and the gate will say so.
            if outcome is not None and outcome.kind in ("passing", "rate_limit"):
                failures.append(time.monotonic())
                self._give_up_if_lasting(request.provider, failures, outcome)
                await self.shift.sleep(backoff(self.lab.settings, len(failures), outcome))

    async def _load(self, model: ModelChoice) -> None:
        try:
            await self.lab.clients.load(model)
        except (Invalid, ProviderError) as error:  # this worker's settings are not those it was started with
            raise Stopped(
                Halt("paused", Reason(code="not_configured", message=str(error)), spreads=True)
            ) from None

    async def _try(self, ticket: Ticket, read: Callable[[Reply], Reading]) -> Answered | ProviderError | None:
        admitted_at = await self.gate.enter(ticket, self.shift)
        if admitted_at is None:
            return None
        started = time.monotonic()
        outcome: Answered | ProviderError | None = None
        # A process that was frozen since it was let through may have lost the job, so it asks afresh.
        if started - admitted_at < self.lab.settings.takeover_seconds / 2:
            try:
                reply = await self.lab.clients.send(ticket.request)
                outcome = Answered(
                    reply, await _read_safely(read, reply), self.lab.clients.cost(ticket.request, reply)
                )
            except ProviderError as error:
                outcome = error
                about = {"kind": ticket.job.kind, "id": ticket.job.owner_id, "code": error.code}
                log.info("A call failed: %s", error.message, extra=about)
        settlement = Settlement(ticket, outcome, 1000 * (time.monotonic() - started), self.lab.settings)
        await patiently(partial(self.lab.db.write_together, settle, settlement))
        self.gate.look_again()
        return outcome

    def _give_up_if_lasting(self, provider: str, failures: list[float], error: ProviderError) -> None:
        """An outage is a provider that answers nobody. One unlucky call among many that work goes on longer."""
        silent_since = max(failures[0], self.gate.last_answer.get(provider, 0))
        silent = (
            len(failures) >= FEWEST_TRIES and failures[-1] - silent_since >= self.lab.settings.outage_seconds
        )
        long = failures[-1] - failures[0] >= self.lab.settings.outage_seconds
        if silent or (long and len(failures) >= MOST_TRIES):
            message = (
                f"Paused after {len(failures)} tries in a row failed. {error.message} Resume when it is back."
            )
            raise Stopped(Halt("paused", Reason(code="outage", message=message), spreads=True))


async def _read_safely(read: Callable[[Reply], Reading], reply: Reply) -> Reading:
    """A fault in reading must not lose a reply that was paid for."""
    try:
        return read(reply) if len(reply.text) < LONG_REPLY else await asyncio.to_thread(read, reply)
    except Exception:
        log.exception("A reply could not be read")
        return Reading(value=None, rule="PD Arena failed to read this reply; its log has the details.")
