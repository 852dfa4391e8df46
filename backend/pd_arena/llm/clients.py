"""Calls to models, one HTTP request at a time. Retries, limits and the call log belong to the runtime."""

import asyncio
import json
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Any

from pd_arena.agents.model_choice import ModelChoice
from pd_arena.llm import failures
from pd_arena.llm.conversation import Conversation, Reply
from pd_arena.llm.endpoints import Provider, configured_keys, provider_of, setup_fault, split_model
from pd_arena.llm.failures import Complaint, ProviderError
from pd_arena.llm.parameters import Parameters, Quirks
from pd_arena.llm.prices import Tariff, tariff_of
from pd_arena.llm.scrub import Scrubber
from pd_arena.llm.wires.base import HttpStatus, Wire, as_object, as_objects, as_text
from pd_arena.settings import Settings

# Tokens that a provider may add to ours: its chat template, and its instructions for tool use.
_TEMPLATE_TOKENS = 64
_TOOL_TOKENS = 1024


@dataclass(frozen=True, slots=True)
class Request:
    provider: str
    model: str
    body: dict[str, Any]  # exactly the JSON that is sent
    refused_parameters: tuple[str, ...]  # asked for, but left out because the model refuses them
    worst_case_usd: float | None  # None for an unknown price
    choice: ModelChoice
    parameters: Parameters
    tariff: Tariff | None


class Clients:
    """Holds connections and what each model has refused. Use and close it on one event loop."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._scrub = Scrubber(configured_keys(settings))
        self._wires: dict[str, Wire] = {}
        self._quirks: dict[tuple[str, str], Quirks] = {}
        self._loading = asyncio.Lock()

    async def load(self, choice: ModelChoice) -> None:
        """Import the SDK and the prices, which takes seconds, off the event loop. Call before `prepare`."""
        provider, model = key = split_model(self._settings, choice.model)
        if key in self._quirks and provider in self._wires:
            return
        await self._connect(provider)
        async with self._loading:
            if key not in self._quirks:
                await asyncio.to_thread(tariff_of, self._settings, provider, model)
                self._quirks[key] = Quirks(provider, model)

    def prepare(self, choice: ModelChoice, conversation: Conversation) -> Request:
        provider, model = split_model(self._settings, choice.model)
        parameters = self._quirks[provider, model].parameters(choice)
        body = self._wires[provider].body(model, parameters, conversation)
        tariff = tariff_of(self._settings, provider, model)
        worst_case = tariff.worst_case(_most_input_tokens(body), parameters.cap) if tariff else None
        return Request(provider, model, body, parameters.refused, worst_case, choice, parameters, tariff)

    def is_current(self, request: Request) -> bool:
        """False once `prepare` would give something else."""
        return self._quirks[request.provider, request.model].parameters(request.choice) == request.parameters

    async def send(self, request: Request) -> Reply:
        provider = provider_of(self._settings, request.provider)
        wire, quirks = self._wires[request.provider], self._quirks[request.provider, request.model]
        try:
            text = await self._within_deadline(provider, wire.post(request.body))
        except HttpStatus as answer:
            complaint = self._complaint(answer.text)
            error = failures.status_error(provider, request.model, answer.status, answer.headers, complaint)
            may_name_parameter = error.code == "rejected" and answer.status in (400, 422)
            if may_name_parameter and (
                name := quirks.learn_from_refusal(request.choice, request.parameters, complaint)
            ):
                message = f"'{request.model}' refuses {name}, so it is asked without.{complaint.quoted}"
                error = ProviderError("parameter", "refused_parameter", message)
            raise error from None
        reply = wire.reply(as_object(self._scrub.parse(text)))
        if reply is None:
            raise failures.malformed(provider, self._complaint(text))
        quirks.learn_from_reply(request.choice, reply)
        return reply

    def cost(self, request: Request, reply: Reply) -> float | None:
        return request.tariff.cost(reply) if request.tariff else None

    async def list_models(self, provider_name: str) -> list[str]:
        """The models that a provider offers. It is free, so it checks an address and a key at no cost."""
        await self._connect(provider_name)
        provider = provider_of(self._settings, provider_name)
        try:
            text = await self._within_deadline(provider, self._wires[provider_name].get_models())
        except HttpStatus as answer:
            complaint = self._complaint(answer.text)
            raise failures.status_error(provider, "any", answer.status, answer.headers, complaint) from None
        listing = as_object(self._scrub.parse(text))
        if "data" not in listing:
            raise failures.malformed(provider, self._complaint(text))
        return [name for model in as_objects(listing["data"]) if (name := as_text(model.get("id")))]

    async def aclose(self) -> None:
        while self._wires:
            await self._wires.popitem()[1].aclose()

    async def _connect(self, name: str) -> None:
        provider = provider_of(self._settings, name)
        if fault := setup_fault(provider):
            raise ProviderError("account", "not_configured", fault)
        async with self._loading:
            if name not in self._wires:
                self._wires[name] = await asyncio.to_thread(_open_wire, provider)

    async def _within_deadline(self, provider: Provider, call: Awaitable[str]) -> str:
        seconds = self._settings.call_timeout_seconds
        try:
            async with asyncio.timeout(seconds):
                return await call
        except HttpStatus:
            raise
        except TimeoutError:
            raise failures.timed_out(provider, seconds) from None
        except Exception as error:  # the SDKs let through some of aiohttp's errors, such as for broken HTTP
            raise failures.connection_error(provider, error) from None

    def _complaint(self, text: str) -> Complaint:
        body = self._scrub.parse(text)
        return Complaint(self._scrub.text(text)) if body is None else failures.complaint_in(body)


def _open_wire(provider: Provider) -> Wire:
    if provider.name == "anthropic":
        from pd_arena.llm.wires.anthropic import AnthropicWire

        return AnthropicWire(provider)
    from pd_arena.llm.wires.openai import OpenAIWire

    return OpenAIWire(provider)


def _most_input_tokens(body: dict[str, Any]) -> int:
    """No tokeniser makes more than one token of a byte."""
    size = len(json.dumps(body, ensure_ascii=False).encode(errors="replace"))
    return size + _TEMPLATE_TOKENS + _TOOL_TOKENS * ("tools" in body)
