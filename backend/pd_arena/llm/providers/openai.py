"""The client for servers that speak OpenAI's format."""

import os
from typing import Any

import openai

from pd_arena.llm.conversation import Conversation, Reply
from pd_arena.llm.endpoints import Provider
from pd_arena.llm.parameters import Parameters
from pd_arena.llm.providers.base import Json, text_of, transport_options
from pd_arena.llm.providers.openai_format import body_of, reply_of


class OpenAIClient:
    def __init__(self, provider: Provider) -> None:
        self._openrouter = provider.name == "openrouter"
        self._extra_body = provider.extra_body
        key = provider.api_key or "none"  # left out, the SDK would take the environment's
        self._client = openai.AsyncOpenAI(
            api_key=key,
            base_url=provider.base_url,
            max_retries=0,
            default_headers={**_withheld_headers(provider), "Authorization": f"Bearer {key}"},
            http_client=openai.DefaultAioHttpClient(**transport_options()),
        )

    def body(self, model: str, parameters: Parameters, conversation: Conversation) -> Json:
        body = body_of(model, parameters, conversation, self._openrouter)
        for name, value in self._extra_body.items():
            ours = body.get(name)
            body[name] = {**value, **ours} if isinstance(value, dict) and isinstance(ours, dict) else value
        return body

    def reply(self, answer: Json) -> Reply | None:
        return reply_of(answer, self._openrouter)

    async def post(self, body: Json) -> str:
        call = self._client.post("/chat/completions", cast_to=str, body=body)
        return await text_of(call, openai.APIStatusError)

    async def get_models(self) -> str:
        return await text_of(self._client.get("/models", cast_to=str), openai.APIStatusError)

    async def aclose(self) -> None:
        await self._client.close()


def _withheld_headers(provider: Provider) -> dict[str, Any]:
    """The SDK adds headers from OPENAI_* variables to every client. They are for OpenAI alone."""
    if provider.key_setting == "OPENAI_API_KEY":
        return {}
    lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    custom = [line.partition(":")[0].strip() for line in lines if ":" in line]
    names = ["OpenAI-Organization", "OpenAI-Project", *custom]
    return {name: openai.omit for name in names if name.lower() != "authorization"}
