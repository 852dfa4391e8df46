"""Anthropic's Messages format."""

import json

from pd_arena.llm.conversation import Conversation, Message, Reply, ToolCall, ToolUse
from pd_arena.llm.parameters import THINKING_OFF, Parameters
from pd_arena.llm.providers.base import Json, as_object, as_objects, as_text, as_tokens, joined


def body_of(model: str, parameters: Parameters, conversation: Conversation) -> Json:
    """The body of a request."""
    body: Json = {"model": model, "system": conversation.system} if conversation.system else {"model": model}
    body["messages"] = [part for each in conversation.messages for part in _messages(each)]
    body["max_tokens"] = parameters.cap
    if parameters.temperature is not None:
        body["temperature"] = parameters.temperature
    if parameters.effort in THINKING_OFF:
        body["thinking"] = {"type": "disabled" if parameters.effort == "none" else parameters.effort}
    elif parameters.effort is not None:
        body |= {"thinking": {"type": "adaptive"}, "output_config": {"effort": parameters.effort}}
    body |= parameters.options
    if conversation.schema:
        held_to = {"type": "json_schema", "schema": conversation.schema}
        body["output_config"] = {**body.get("output_config", {}), "format": held_to}
    if conversation.tools:
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.schema}
            for tool in conversation.tools
        ]
        body["tool_choice"] = {"type": "auto" if conversation.may_call_tools else "none"}
    return body


def reply_of(answer: Json) -> Reply | None:
    """The reply in a response's body, or None if that holds none."""
    stop = as_text(answer.get("stop_reason"))
    if not isinstance(answer.get("content"), list) and stop != "refusal":
        return None
    blocks = as_objects(answer.get("content"))
    return Reply(
        text=joined(blocks, "text"),
        thinking=joined(blocks, "thinking") or None,
        refusal=_refusal(as_object(answer.get("stop_details"))) if stop == "refusal" else None,
        tool_calls=[_tool_call(block) for block in blocks if block.get("type") == "tool_use"],
        model=as_text(answer.get("model")),
        finish_reason=stop,
        cut_off=stop in ("max_tokens", "model_context_window_exceeded"),
        service_tier=as_text(as_object(answer.get("usage")).get("service_tier")),
        raw=answer,
        **_usage(as_object(answer.get("usage"))),
    )


def _tool_call(block: Json) -> ToolCall:
    return ToolCall(
        id=as_text(block.get("id")) or "",
        name=as_text(block.get("name")) or "unnamed",
        arguments=json.dumps(block.get("input", {}), ensure_ascii=False),
    )


def _messages(message: Message | ToolUse) -> list[Json]:
    if isinstance(message, Message):
        return [{"role": message.role, "content": message.content}]
    # The blocks go back as they came, because thinking is signed. Only blank text is refused.
    blocks = [
        block
        for block in as_objects(message.reply.raw.get("content"))
        if block.get("type") != "text" or (as_text(block.get("text")) or "").strip()
    ]
    results = [
        {"type": "tool_result", "tool_use_id": call.id, "content": message.result, "is_error": True}
        for call in message.reply.tool_calls
    ]
    return [{"role": "assistant", "content": blocks}, {"role": "user", "content": results}]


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
