"""Calls to models, one HTTP request at a time. Retries, limits and the call log are in `pd_arena.calls`."""

import asyncio
import json
from collections.abc import Awaitable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any

from pd_arena.agents.definition import ModelChoice
from pd_arena.llm.conversation import Conversation, Reply
from pd_arena.llm.endpoints import (
    Provider,
    configured_addresses,
    configured_keys,
    provider_of,
    setup_fault,
    split_model,
)
from pd_arena.llm.parameters import Parameters, Quirks
from pd_arena.llm.prices import Tariff, tariff_of
from pd_arena.llm.providers.base import (
    HttpStatus,
    ProviderClient,
    Scrubber,
    as_object,
    as_objects,
    as_text,
    error_within,
)
from pd_arena.llm.providers.errors import (
    ErrorBody,
    ProviderError,
    connection_error,
    malformed,
    read_error_body,
    status_error,
    timed_out,
)
from pd_arena.settings import Settings

# Tokens that a provider may add to ours: its chat template, and its instructions for tools or a schema.
_TEMPLATE_TOKENS = 64
_TOOL_TOKENS = 1024


@dataclass(frozen=True, slots=True)
class Request:
    """One call, ready to be sent. A remote agent's has no choice of model, parameters or tariff."""

    provider: str
    model: str
    body: dict[str, Any]  # exactly the JSON that is sent
    refused_parameters: tuple[str, ...]  # asked for, but not sent as asked because the model refuses them
    worst_case_usd: float | None  # None for an unknown price
    choice: ModelChoice | None
    parameters: Parameters | None
    tariff: Tariff | None
    size: int = 0  # of the body, in bytes
    quirks: Quirks | None = None  # what is known of its model in this kind of request


class Clients:
    """Holds connections and what each model has refused. Use and close it on one event loop."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._scrub = Scrubber(configured_keys(settings), configured_addresses(settings))
        self._clients: dict[str, ProviderClient] = {}
        self._quirks: dict[tuple[str, str], dict[Hashable, Quirks]] = {}  # then by the kind of request
        self._loading = asyncio.Lock()

    async def load(self, choice: ModelChoice) -> None:
        """Import the SDK and the prices, which takes seconds, off the event loop. Call before `prepare`."""
        provider, model = key = split_model(self._settings, choice.model)
        if key in self._quirks and provider in self._clients:
            return
        await self._connect(provider)
        async with self._loading:
            if key not in self._quirks:
                await asyncio.to_thread(tariff_of, self._settings, provider, model)
                self._quirks[key] = {}

    def prepare(self, choice: ModelChoice, conversation: Conversation) -> Request:
        provider, model = split_model(self._settings, choice.model)
        known = self._quirks[provider, model]
        options = choice.top_p, choice.service_tier, bool(choice.logprobs)
        kind = bool(conversation.tools), bool(conversation.schema), options
        quirks = known.get(kind) or known.setdefault(kind, Quirks(provider, model))
        parameters = quirks.parameters(choice)
        if "system" in parameters.refused:
            conversation = conversation.without_system()
        body = self._clients[provider].body(model, parameters, conversation)
        tariff = tariff_of(self._settings, provider, model)
        size = len(json.dumps(body, ensure_ascii=False).encode(errors="replace"))
        # No tokeniser makes more than one token of a byte.
        most_tokens = size + _TEMPLATE_TOKENS + _TOOL_TOKENS * bool(conversation.tools or conversation.schema)
        # A call for another tier may be answered by the plain one.
        tariffs = (
            tariff,
            choice.service_tier and tariff_of(self._settings, provider, model, choice.service_tier),
        )
        worst_case = max(
            (each.worst_case(most_tokens, parameters.cap) for each in tariffs if each), default=None
        )
        return Request(
            provider, model, body, parameters.refused, worst_case, choice, parameters, tariff, size, quirks
        )

    def is_current(self, request: Request) -> bool:
        """False once `prepare` would give something else."""
        choice, quirks = request.choice, request.quirks
        return not (choice and quirks) or quirks.parameters(choice) == request.parameters

    async def send(self, request: Request) -> Reply:
        provider = provider_of(self._settings, request.provider)
        client = self._clients[request.provider]
        try:
            text = await self._within_deadline(provider, client.post(request.body))
        except HttpStatus as refusal:
            raise self._error(
                request, refusal.status, refusal.headers, self._complaint(refusal.text)
            ) from None
        answer = as_object(self._scrub.parse(text))
        if inner := error_within(answer):
            error = self._error(request, inner[0], {}, inner[1])
            error.maybe_billed = bool(as_object(answer.get("usage")).get("cost"))
            raise error
        reply = client.reply(answer)
        if reply is None:
            raise malformed(provider, self._complaint(text))
        assert request.choice and request.quirks
        request.quirks.learn_from_reply(request.choice, reply)
        return reply

    def cost(self, request: Request, reply: Reply) -> float | None:
        if reply.cost_usd is not None:
            return reply.cost_usd
        tariff = request.tariff
        if tariff and reply.service_tier:
            tariff = tariff_of(self._settings, request.provider, request.model, reply.service_tier)
        return tariff.cost(reply) if tariff else None

    async def list_models(self, provider_name: str) -> list[str]:
        """The models that a provider offers. It is free, so it checks an address and a key at no cost."""
        await self._connect(provider_name)
        provider = provider_of(self._settings, provider_name)
        try:
            text = await self._within_deadline(provider, self._clients[provider_name].get_models())
        except HttpStatus as answer:
            complaint = self._complaint(answer.text)
            raise status_error(provider, "any", answer.status, answer.headers, complaint) from None
        listing = as_object(self._scrub.parse(text))
        if "data" not in listing:
            raise malformed(provider, self._complaint(text))
        return [name for model in as_objects(listing["data"]) if (name := as_text(model.get("id")))]

    async def aclose(self) -> None:
        while self._clients:
            await self._clients.popitem()[1].aclose()

    def _error(
        self, request: Request, status: int, headers: Mapping[str, str], complaint: ErrorBody
    ) -> ProviderError:
        provider = provider_of(self._settings, request.provider)
        error = status_error(provider, request.model, status, headers, complaint)
        may_be_a_parameter = (
            (error.code == "rejected" and status in (400, 422))
            or (
                status == 404 and "require_parameters" in as_object(request.body.get("provider"))
            )  # no host of OpenRouter's takes them all
            or (status == 500 and "role" in complaint.message)  # llama.cpp, when a chat template refuses one
        )
        assert request.choice and request.parameters and request.quirks
        if may_be_a_parameter and (
            name := request.quirks.learn_from_refusal(request.choice, request.parameters, complaint)
        ):
            message = f"'{request.model}' refuses {name} as it was sent, so it is asked another way."
            return ProviderError("parameter", "refused_parameter", message + complaint.quoted)
        return error

    async def _connect(self, name: str) -> None:
        provider = provider_of(self._settings, name)
        if fault := setup_fault(provider):
            raise ProviderError("account", "not_configured", fault)
        async with self._loading:
            if name not in self._clients:
                self._clients[name] = await asyncio.to_thread(_open_client, provider)

    async def _within_deadline(self, provider: Provider, call: Awaitable[str]) -> str:
        seconds = self._settings.call_timeout_seconds
        try:
            async with asyncio.timeout(seconds):
                return await call
        except HttpStatus:
            raise
        except TimeoutError:
            raise timed_out(provider, seconds) from None
        except Exception as error:  # the SDKs let through some of aiohttp's errors, such as for broken HTTP
            raise connection_error(provider, error) from None

    def _complaint(self, text: str) -> ErrorBody:
        body = self._scrub.parse(text)
        return ErrorBody(self._scrub.text(text)) if body is None else read_error_body(body)


def _open_client(provider: Provider) -> ProviderClient:
    if provider.name == "anthropic":
        from pd_arena.llm.providers.anthropic import AnthropicClient

        return AnthropicClient(provider)
    from pd_arena.llm.providers.openai import OpenAIClient

    return OpenAIClient(provider)
