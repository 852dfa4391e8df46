"""One question to a model or a remote agent: the call log first, then the limits, the provider and the retries."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from pd_arena.agents.definition import ModelChoice
from pd_arena.calls.failures import Failure, Tries, cut_prompt, judge, not_configured
from pd_arena.calls.limits import CallQueue, QueuedCall
from pd_arena.calls.log import EndedCall, log_endings, longest_prompt
from pd_arena.errors import Invalid
from pd_arena.game.moves import Seat
from pd_arena.jobs.status import RunningJob, Stopped
from pd_arena.llm.clients import Request
from pd_arena.llm.conversation import CALLS_A_TOOL, Answer, CallKey, Conversation, Reading, Reply
from pd_arena.llm.providers.errors import ProviderError
from pd_arena.llm.reading import READER_VERSION
from pd_arena.llm.stored_requests import request_columns
from pd_arena.llm.truncation import LONG_CHARACTERS, PromptSize, prompt_size, was_cut, why_cut

log = logging.getLogger(__name__)

LONG_REPLY = 4000  # characters; reading a model that loops can take a second

_NOT_READ = Reading(value=None, rule="answers a prompt that the server cut short")

Read = Callable[[Reply], Reading]
Send = Callable[[Request], Awaitable[Reply]]


@dataclass(frozen=True, slots=True)
class Caller:
    """The `Ask` through which one job's players reach their models."""

    queue: CallQueue
    running: RunningJob
    ledger_id: int
    recorded: dict[CallKey, Answer]
    longest_prompts: dict[Seat, PromptSize | None] = field(default_factory=dict)
    question: int | None = (
        None  # a probe's: a remote agent's calls are logged under it, with the round as step
    )

    async def __call__(
        self, key: CallKey, model: ModelChoice, conversation: Conversation, read: Read, /
    ) -> Answer:
        clients = self.queue.clients
        try:
            if key not in self.recorded:
                await clients.load(model)
        except (Invalid, ProviderError) as error:
            raise Stopped(not_configured(error)) from None
        return await self.call(key, lambda: clients.prepare(model, conversation), clients.send, read)

    async def call(self, key: CallKey, prepare: Callable[[], Request], send: Send, read: Read) -> Answer:
        """The recorded answer to a question, or else a new one. Each try is prepared anew."""
        if self.question:
            key = key._replace(round=self.question, step=key.round)
        if key in self.recorded:
            return self.recorded[key]
        queue, job = self.queue, self.running.job
        failed_at: list[float] = []
        while True:  # until it is answered, or the queue says that the job is stopped
            request = prepare()
            call = QueuedCall(job, self.ledger_id, key, request, request_columns(request.body))
            if call.request.size >= LONG_CHARACTERS and key.seat not in self.longest_prompts:
                self.longest_prompts[key.seat] = await queue.db.read(longest_prompt, job, key.seat, wait=True)
            if (allowed_at := await queue.wait_for_turn(call, self.running)) is None:
                continue
            # A process that was frozen since it was let through may have lost the job, so it asks afresh.
            fresh = time.monotonic() - allowed_at < queue.settings.takeover_seconds / 2
            ended = await self._send(call, send, read, failed_at) if fresh else EndedCall(call)
            await queue.db.write_together(log_endings, ended, wait=True)
            queue.look_again()
            if ended.failure:
                await self.running.sleep(ended.failure.retry_seconds)
            elif ended.reply and ended.reading:
                return Answer(ended.reply, ended.reading, call.request.refused_parameters)

    async def _send(self, call: QueuedCall, send: Send, read: Read, failed_at: list[float]) -> EndedCall:
        queue, request, started = self.queue, call.request, time.monotonic()
        limit = queue.settings.concurrency_of(request.provider)
        try:
            reply = await send(request)
        except ProviderError as error:
            about = {"kind": call.job.kind, "id": call.job.owner_id, "code": error.code}
            log.info("A call failed: %s", error.message, extra=about)
            tries = Tries(
                failed_at, queue.answered_at.get(request.provider, 0), call.key.phase == "test_chat"
            )
            failure = judge(queue.settings, error, request.worst_case_usd, tries, time.monotonic())
            return EndedCall(call, time.monotonic() - started, limit, failure)
        queue.answered_at[request.provider] = time.monotonic()
        cut = self._check_prompt(call, reply) if request.size >= LONG_CHARACTERS else None
        reading = _NOT_READ if cut else await _read_safely(read, reply)
        cost = queue.clients.cost(request, reply)
        return EndedCall(call, time.monotonic() - started, limit, cut, reply, reading, cost)

    def _check_prompt(self, call: QueuedCall, reply: Reply) -> Failure | None:
        request, seat = call.request, call.key.seat
        size, earlier = prompt_size(request.body, reply), self.longest_prompts.get(seat)
        if size is None or size.characters < LONG_CHARACTERS:
            return None
        if was_cut(request.provider, size, reply.cached_tokens, earlier):
            return cut_prompt(why_cut(request.provider, request.model, size))
        if earlier is None or size.tokens > earlier.tokens:
            self.longest_prompts[seat] = size
        return None


async def _read_safely(read: Read, reply: Reply) -> Reading:
    """A fault in reading must not lose a reply that was paid for."""
    try:
        reading = read(reply) if len(reply.text) < LONG_REPLY else await asyncio.to_thread(read, reply)
    except Exception:
        log.exception("A reply could not be read")
        return Reading(value=None, rule="PD Arena failed to read this reply; its log has the details.")
    return reading if reading == CALLS_A_TOOL else reading.model_copy(update={"reader": READER_VERSION})
