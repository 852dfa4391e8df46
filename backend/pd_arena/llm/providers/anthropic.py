"""The client for Anthropic."""

import anthropic

from pd_arena.llm.conversation import Conversation, Reply
from pd_arena.llm.endpoints import Provider
from pd_arena.llm.parameters import Parameters
from pd_arena.llm.providers.anthropic_format import body_of, reply_of
from pd_arena.llm.providers.base import Json, text_of, transport_options

# The SDK's own version of the API has no temperature and no top_p.
_VERSION_WITH_TEMPERATURE = {"anthropic-version": "2023-06-01"}


class AnthropicClient:
    def __init__(self, provider: Provider) -> None:
        self._client = anthropic.AsyncAnthropic(
            api_key=provider.api_key or "none",  # left out, the SDK would look for tokens and profiles
            base_url=provider.base_url,
            max_retries=0,
            open_telemetry=False,
            http_client=anthropic.DefaultAioHttpClient(**transport_options()),
        )

    def body(self, model: str, parameters: Parameters, conversation: Conversation) -> Json:
        return body_of(model, parameters, conversation)

    def reply(self, answer: Json) -> Reply | None:
        return reply_of(answer)

    async def post(self, body: Json) -> str:
        headers = _VERSION_WITH_TEMPERATURE if body.keys() & {"temperature", "top_p"} else {}
        call = self._client.post("/v1/messages", cast_to=str, body=body, options={"headers": headers})
        return await text_of(call, anthropic.APIStatusError)

    async def get_models(self) -> str:
        call = self._client.get("/v1/models", cast_to=str, options={"params": {"limit": 1000}})
        return await text_of(call, anthropic.APIStatusError)

    async def aclose(self) -> None:
        await self._client.close()
