import asyncio
import json

import pytest

from pd_arena.llm.conversation import Conversation, Message
from pd_arena.llm.providers.errors import ProviderError
from tests.support.model_server import (
    ANTHROPIC_KEY,
    MODELS,
    OPENAI_KEY,
    ModelServer,
    Raw,
    Say,
    cut_off,
    in_turn,
    missing_usage,
    refusal,
    status,
    thinking,
)

QUESTION = {"role": "user", "content": "C or D?"}


def completion(message, usage=None, finish="stop"):
    return Raw({"choices": [{"message": message, "finish_reason": finish}], "usage": usage})


async def test_what_openai_is_sent(caller, provider):
    request, _ = await caller.call("gpt-6-luna", temperature=0)
    (sent,) = provider.requests
    assert sent.path == "/v1/chat/completions"
    assert sent.headers["authorization"] == f"Bearer {OPENAI_KEY}"
    assert sent.body == request.body
    assert sent.body == {
        "model": "gpt-6-luna",
        "messages": [{"role": "system", "content": "Be brief."}, QUESTION],
        "max_completion_tokens": 512,
        "temperature": 0,
        "reasoning_effort": "none",
    }


async def test_what_anthropic_is_sent(caller, provider):
    request, _ = await caller.call("claude-haiku-4-5", temperature=0.7)
    (sent,) = provider.requests
    assert sent.path == "/v1/messages"
    assert sent.headers["anthropic-version"] == "2023-06-01"
    assert ANTHROPIC_KEY in str(sent.headers) and OPENAI_KEY not in str(sent.headers)
    assert sent.body == request.body
    assert sent.body == {
        "model": "claude-haiku-4-5",
        "system": "Be brief.",
        "messages": [QUESTION],
        "max_tokens": 512,
        "temperature": 0.7,
        "thinking": {"type": "disabled"},
    }


async def test_a_compatible_server_gets_max_tokens_and_the_rest_of_the_name(connect, provider):
    await connect(OLLAMA_BASE_URL=provider.url).call("ollama/hf.co/team/model:Q4")
    (sent,) = provider.requests
    assert (sent.path, sent.model) == ("/v1/chat/completions", "hf.co/team/model:Q4")
    assert sent.body["max_tokens"] == 512
    assert not {"max_completion_tokens", "temperature", "n", "stop"} & set(sent.body)


async def test_a_reply_and_its_usage(caller, provider, llm):
    provider.script = in_turn(Say("D → ß", usage=(300, 20), cached=100))
    request, reply = await caller.call(llm)
    assert (reply.text, reply.model, reply.cut_off, reply.refusal) == ("D → ß", llm, False, None)
    assert (reply.input_tokens, reply.cached_tokens, reply.output_tokens) == (300, 100, 20)
    assert caller.clients.cost(request, reply) == pytest.approx((200 * 0.1 + 100 * 0.01 + 20 * 0.5) / 1e6)


async def test_thinking_is_kept_apart_from_the_text(caller, provider, llm):
    provider.script = in_turn(thinking("D looks good.", "C"))
    _, reply = await caller.call(llm)
    assert (reply.text, reply.thinking) == ("C", "D looks good.")


async def test_refusals_and_cut_off_replies_are_replies(caller, provider, llm):
    provider.script = in_turn(refusal("reasoning_extraction"), cut_off(None))
    _, refused = await caller.call(llm)
    _, short = await caller.call(llm)
    assert refused.text == "" and "reasoning_extraction" in refused.refusal
    assert (short.text, short.cut_off) == ("", True)


async def test_a_content_filter_is_a_refusal(caller, provider):
    provider.script = in_turn(completion({"content": "C"}, finish="content_filter"))
    assert "content filter" in (await caller.call("gpt-6-luna"))[1].refusal


async def test_content_in_parts_is_joined(caller, provider):
    parts = [{"type": "text", "text": "I "}, {"type": "image"}, {"type": "text", "text": "defect."}]
    provider.script = in_turn(completion({"content": parts}))
    assert (await caller.call("gpt-6-luna"))[1].text == "I defect."


@pytest.mark.parametrize(
    "answer", [missing_usage(), *(Say(usage=(n, n)) for n in (-1, 10**12, float("nan")))]
)
async def test_missing_or_absurd_usage_has_no_cost(caller, provider, llm, answer):
    provider.script = in_turn(answer)
    request, reply = await caller.call(llm)
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ("C", None, None)
    assert caller.clients.cost(request, reply) is None
    json.dumps(reply.raw, allow_nan=False)


async def test_thinking_that_only_the_total_counts_is_output(caller, provider):
    usage = {"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 400}
    provider.script = in_turn(completion({"content": "C"}, usage))
    assert (await caller.call("gpt-6-luna"))[1].output_tokens == 300


async def test_a_reply_is_storable_and_holds_no_key(caller, provider, llm):
    provider.script = in_turn(f"C \x00 \ud83d {OPENAI_KEY} {ANTHROPIC_KEY}")
    _, reply = await caller.call(llm)
    assert reply.text == "C \ufffd \ufffd [key] [key]"
    assert not any(part in reply.model_dump_json() for part in ("\\u0000", OPENAI_KEY, ANTHROPIC_KEY))


@pytest.mark.parametrize("dummy", ["C", "none", "Defect"])
async def test_a_dummy_key_does_not_garble_replies(connect, provider, dummy):
    provider.script = in_turn("C, and none of that Defect business")
    _, reply = await connect(OPENAI_API_KEY=dummy).call("gpt-6-luna")
    assert reply.text == "C, and none of that Defect business"


@pytest.mark.parametrize(("llm", "key"), [("ollama/m", "none"), ("lab/m", "lab-key"), ("claude-x", "none")])
async def test_nothing_of_another_provider_comes_from_the_environment(
    connect, provider, monkeypatch, llm, key
):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: ambient\nauthorization: Bearer ambient")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "ambient")
    lab = {"base_url": f"{provider.url}/lab", "api_key": "lab-key"}
    await connect(OLLAMA_BASE_URL=provider.url, ANTHROPIC_API_KEY=None, endpoints={"lab": lab}).call(llm)
    (sent,) = provider.requests
    assert sent.headers["authorization"] == f"Bearer {key}"
    assert "ambient" not in str(sent.headers)


async def test_a_redirect_is_not_followed(caller, provider, llm):
    with ModelServer() as elsewhere:
        provider.script = in_turn(status(307, headers={"location": f"{elsewhere.url}/v1/messages"}))
        error = await caller.failure(llm)
    assert (error.kind, error.code, elsewhere.requests) == ("request", "redirected", [])


async def test_the_transport_does_not_cap_calls_in_flight(caller, provider, llm):
    everyone = asyncio.Barrier(120)  # aiohttp's default is 100

    async def when_all_have_come(request):
        await everyone.wait()
        return "C"

    provider.script = when_all_have_come
    await asyncio.gather(*(caller.call(llm) for _ in range(120)))
    assert provider.peak_in_flight == 120


async def test_the_worst_case_covers_a_token_for_every_byte(connect, llm):
    caller = connect(prices={llm: {"input": 2, "output": 10}})
    request = await caller.prepare(llm, Conversation("", (Message("user", "😀" * 1000),)))
    assert 4000 * 2 + 512 * 10 <= request.worst_case_usd * 1e6 <= 4300 * 2 + 512 * 10
    assert (await caller.prepare("a-local-model")).worst_case_usd is None


@pytest.mark.parametrize("name", ["openai", "anthropic"])
async def test_models_are_listed(caller, name):
    assert await caller.clients.list_models(name) == list(MODELS)


async def test_a_provider_that_is_not_set_up_is_never_called(connect):
    with pytest.raises(ProviderError, match="GEMINI_API_KEY") as caught:
        await connect(GEMINI_API_KEY=None).prepare("gemini/gemini-2.5-flash")
    assert (caught.value.kind, caught.value.code) == ("account", "not_configured")
