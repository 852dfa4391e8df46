"""OpenAI's Chat Completions format, which Ollama, OpenRouter, Gemini and most local servers speak too."""

import json

from pd_arena.llm.conversation import Conversation, Message, Reply, Tool, ToolCall, ToolUse
from pd_arena.llm.logprobs import ALTERNATIVES, TOKENS_KEPT
from pd_arena.llm.parameters import THINKING_ON, Parameters
from pd_arena.llm.providers.base import Json, as_object, as_objects, as_text, as_tokens, joined


def body_of(model: str, parameters: Parameters, conversation: Conversation, openrouter: bool) -> Json:
    """The body of a request."""
    messages = [{"role": "system", "content": conversation.system}] if conversation.system else []
    messages += [part for each in conversation.messages for part in _messages(each)]
    body: Json = {"model": model, "messages": messages, parameters.cap_name: parameters.cap}
    if parameters.temperature is not None:
        body["temperature"] = parameters.temperature
    if parameters.effort is not None:
        body["reasoning_effort"] = parameters.effort
    body |= parameters.options
    if "logprobs" in body:
        body["top_logprobs"] = ALTERNATIVES
    if conversation.schema:
        held_to = {"name": "move", "schema": conversation.schema, "strict": True}
        body["response_format"] = {"type": "json_schema", "json_schema": held_to}
    changes_play = (
        body.keys() & {"temperature", "top_p", "response_format"} or parameters.effort in THINKING_ON
    )
    if openrouter and changes_play:
        body["provider"] = {"require_parameters": True}  # else a host that lacks one drops it silently
    if conversation.tools:
        body["tools"] = [_tool(tool) for tool in conversation.tools]
        body["tool_choice"] = "auto" if conversation.may_call_tools else "none"
    return body


def reply_of(answer: Json, openrouter: bool) -> Reply | None:
    """The reply in a response's body, or None if that holds none."""
    choice = _choice(answer)
    message, finish = as_object(choice.get("message")), as_text(choice.get("finish_reason"))
    content = message.get("content")
    explained = finish in ("length", "content_filter")
    if finish == "error" or not (message or explained) or not isinstance(content, str | list | None):
        return None
    filtered = "the provider's content filter stopped it" if finish == "content_filter" else None
    if isinstance(tokens := as_object(choice.get("logprobs")).get("content"), list):
        del tokens[TOKENS_KEPT:]
    return Reply(
        text=content if isinstance(content, str) else joined(as_objects(content), "text"),
        thinking=as_text(message.get("reasoning")) or as_text(message.get("reasoning_content")),
        refusal=as_text(message.get("refusal")) or filtered,
        tool_calls=[_tool_call(*each) for each in enumerate(as_objects(message.get("tool_calls")))],
        model=as_text(answer.get("model")),
        finish_reason=finish,
        cut_off=finish == "length",
        service_tier=as_text(answer.get("service_tier")),
        raw=answer,
        cost_usd=_charge(as_object(answer.get("usage"))) if openrouter else None,
        **_usage(as_object(answer.get("usage"))),
    )


def _choice(answer: Json) -> Json:
    return next(iter(as_objects(answer.get("choices"))), {})


def _tool(tool: Tool) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.schema}
    return {"type": "function", "function": function}


def _tool_call(index: int, call: Json) -> ToolCall:
    function = as_object(call.get("function"))
    arguments = function.get("arguments") or {}
    return ToolCall(
        id=as_text(call.get("id")) or f"call_{index}",
        name=as_text(function.get("name")) or "unnamed",
        arguments=as_text(arguments) or json.dumps(arguments, ensure_ascii=False),
    )


def _messages(message: Message | ToolUse) -> list[Json]:
    if isinstance(message, Message):
        return [{"role": message.role, "content": message.content}]
    reply = message.reply
    # Thinking models sign their calls, in fields that differ by server, and refuse calls that return unsigned.
    raw = as_object(_choice(reply.raw).get("message"))
    signed = {name: raw[name] for name in ("reasoning_details", "reasoning_content") if raw.get(name)}
    calls = [
        {
            **{name: value for name, value in as_sent.items() if name == "extra_content"},
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": _if_json(call.arguments)},
        }
        for call, as_sent in zip(reply.tool_calls, as_objects(raw.get("tool_calls")), strict=True)
    ]
    results = [
        {"role": "tool", "tool_call_id": call.id, "content": message.result} for call in reply.tool_calls
    ]
    return [{"role": "assistant", "content": reply.text or None, "tool_calls": calls, **signed}, *results]


def _if_json(arguments: str) -> str:
    """Some servers reject a conversation that holds the broken arguments which their own model wrote."""
    try:
        return arguments if isinstance(json.loads(arguments), dict) else "{}"
    except (ValueError, RecursionError):
        return "{}"


def _usage(usage: Json) -> Json:
    sent, said = as_tokens(usage.get("prompt_tokens")), as_tokens(usage.get("completion_tokens"))
    hidden = 0
    if sent is not None and said is not None:  # Gemini counts thinking in the total alone
        hidden = max(0, (as_tokens(usage.get("total_tokens")) or 0) - sent - said)
        said += hidden
    cache = as_object(usage.get("prompt_tokens_details"))
    output = as_object(usage.get("completion_tokens_details"))
    return {
        "input_tokens": sent,
        "cached_tokens": as_tokens(cache.get("cached_tokens")) or 0,
        "cache_write_tokens": as_tokens(cache.get("cache_write_tokens")) or 0,
        "output_tokens": said,
        "thinking_tokens": as_tokens(output.get("reasoning_tokens")) or hidden,
    }


def _charge(usage: Json) -> float | None:
    """With the user's own key for the host, `cost` is only OpenRouter's fee."""
    parts = [usage.get("cost")]
    if usage.get("is_byok"):
        parts.append(as_object(usage.get("cost_details")).get("upstream_inference_cost"))
    dollars = [part for part in parts if type(part) in (int, float) and part is not None and 0 <= part < 1e6]
    return float(sum(dollars)) if len(dollars) == len(parts) else None
