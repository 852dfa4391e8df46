"""Anthropic's Messages format."""

from collections.abc import Awaitable

import anthropic

from pd_arena.llm.conversation import Conversation, Reply
from pd_arena.llm.endpoints import Provider
from pd_arena.llm.parameters import THINKING_OFF, Parameters
from pd_arena.llm.wires.base import (
    HttpStatus,
    Json,
    as_object,
    as_objects,
    as_text,
    as_tokens,
    joined,
    transport_options,
)

# The SDK's own version of the API has no temperature.
_VERSION_WITH_TEMPERATURE = {"anthropic-version": "2023-06-01"}


class AnthropicWire:
    def __init__(self, provider: Provider) -> None:
        self._client = anthropic.AsyncAnthropic(
            api_key=provider.api_key or "none",  # left out, the SDK would look for tokens and profiles
            base_url=provider.base_url,
            max_retries=0,
            open_telemetry=False,
            http_client=anthropic.DefaultAioHttpClient(**transport_options()),
        )

    def body(self, model: str, parameters: Parameters, conversation: Conversation) -> Json:
        body: Json = (
            {"model": model, "system": conversation.system} if conversation.system else {"model": model}
        )
        body["messages"] = [{"role": each.role, "content": each.content} for each in conversation.messages]
        body["max_tokens"] = parameters.cap
        if parameters.temperature is not None:
            body["temperature"] = parameters.temperature
        if parameters.effort in THINKING_OFF:
            body["thinking"] = {"type": "disabled" if parameters.effort == "none" else parameters.effort}
        elif parameters.effort is not None:
            body |= {"thinking": {"type": "adaptive"}, "output_config": {"effort": parameters.effort}}
        return body

    def reply(self, answer: Json) -> Reply | None:
        stop = as_text(answer.get("stop_reason"))
        if not isinstance(answer.get("content"), list) and stop != "refusal":
            return None
        blocks = as_objects(answer.get("content"))
        return Reply(
            text=joined(blocks, "text"),
            thinking=joined(blocks, "thinking") or None,
            refusal=_refusal(as_object(answer.get("stop_details"))) if stop == "refusal" else None,
            model=as_text(answer.get("model")),
            finish_reason=stop,
            cut_off=stop in ("max_tokens", "model_context_window_exceeded"),
            raw=answer,
            **_usage(as_object(answer.get("usage"))),
        )

    async def post(self, body: Json) -> str:
        headers = _VERSION_WITH_TEMPERATURE if "temperature" in body else {}
        return await _text_of(
            self._client.post("/v1/messages", cast_to=str, body=body, options={"headers": headers})
        )

    async def get_models(self) -> str:
        return await _text_of(
            self._client.get("/v1/models", cast_to=str, options={"params": {"limit": 1000}})
        )

    async def aclose(self) -> None:
        await self._client.close()


async def _text_of(call: Awaitable[str]) -> str:
    try:
        return await call
    except anthropic.APIStatusError as error:
        raise HttpStatus(error.status_code, error.response.headers, error.response.text) from None


def _refusal(details: Json) -> str:
    category, explanation = as_text(details.get("category")), as_text(details.get("explanation"))
    named = f"category {category}" if category else "no category given"
    return f"{named}: {explanation}" if explanation else named


def _usage(usage: Json) -> Json:
    fresh = as_tokens(usage.get("input_tokens"))
    read = as_tokens(usage.get("cache_read_input_tokens")) or 0
    written = as_tokens(usage.get("cache_creation_input_tokens")) or 0
    output = as_object(usage.get("output_tokens_details"))
    return {
        "input_tokens": None if fresh is None else fresh + read + written,
        "cached_tokens": read,
        "cache_write_tokens": written,
        "output_tokens": as_tokens(usage.get("output_tokens")),
        "thinking_tokens": as_tokens(output.get("thinking_tokens")) or 0,
    }
