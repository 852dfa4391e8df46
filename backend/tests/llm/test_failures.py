import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pd_arena.calls.failures import backoff
from pd_arena.llm.providers.errors import ProviderError, read_error_body
from pd_arena.settings import Settings
from tests.support import model_server as scripted
from tests.support.model_server import OPENAI_KEY, Raw, in_turn, status

BILLING_LINK = "Rate limit reached. Add a payment method on the billing page to raise your quota."

FAILURES = [
    *((status(number), "passing", "server_error", False) for number in (408, 409, 500, 502, 503, 529)),
    (Raw("<html>Bad gateway</html>", 502), "passing", "server_error", False),
    (scripted.rate_limited(), "rate_limit", "rate_limited", False),
    (status(429, BILLING_LINK), "rate_limit", "rate_limited", False),
    (scripted.dropped(), "passing", "connection_lost", True),
    (scripted.truncated(), "passing", "connection_lost", True),
    (scripted.html_page(), "passing", "malformed_reply", True),
    (scripted.null_choices(), "passing", "malformed_reply", True),
    (scripted.broken_json(), "passing", "malformed_reply", True),
    *(
        (Raw(body), "passing", "malformed_reply", True)
        for body in (
            "",
            '"C"',
            b"\xff\xfe",
            "[" * 100_000,
            {"choices": []},
            {"choices": [None]},
            {"choices": [{"message": None}]},
            {"choices": [{"message": {"content": 5}}], "content": "C"},
            {"choices": [{"message": {"content": "C"}, "finish_reason": "error"}]},
        )
    ),
    *(
        (Raw(body), *expected, False)
        for error, *expected in (
            ({"message": "Upstream failed.", "code": 502}, "passing", "server_error"),
            ("Unexpected endpoint.", "passing", "server_error"),
            ({"message": "Slow down.", "code": 429}, "rate_limit", "rate_limited"),
            ({"message": "Too long.", "code": "400"}, "request", "rejected"),
            ({"message": "Add credit.", "code": 402}, "account", "no_credit"),
        )
        for body in ({"error": error}, {"choices": [{"message": {"content": "C"}, "error": error}]})
    ),
    (Raw({"error": {"code": 502}, "usage": {"cost": 0.01}}), "passing", "server_error", True),
    (status(403, "No.", metadata={"reasons": ["violence"]}), "prompt", "moderated", False),
    (scripted.bad_key(), "account", "bad_key", False),
    (Raw([{"error": {"message": "API key not valid."}}], 400), "account", "bad_key", False),
    (status(403), "account", "forbidden", False),
    (scripted.no_credit(), "account", "no_credit", False),
    (status(402), "account", "no_credit", False),
    (status(429, code="enforced_spend_limit_reached"), "account", "no_credit", False),
    (status(429, details={"error_code": "enforced_spend_limit_reached"}), "account", "no_credit", False),
    (status(400, "You have reached your specified API usage limits."), "account", "no_credit", False),
    (status(400, "Your credit balance is too low."), "account", "no_credit", False),
    (scripted.unknown_model(), "model", "unknown_model", False),
    (status(400, "The prompt is too long."), "request", "rejected", False),
    (status(413), "request", "rejected", False),
]


async def test_each_failure_is_classified_after_one_request(caller, provider, llm):
    for count, (answer, *expected) in enumerate(FAILURES, 1):
        provider.script = in_turn(answer)
        error = await caller.failure(llm)
        assert [error.kind, error.code, error.maybe_billed] == expected, answer
        assert len(provider.requests) == count


async def test_a_call_past_its_deadline_may_have_been_billed(connect, provider, llm):
    provider.script = in_turn(scripted.hang())
    error = await connect(call_timeout_seconds=0.05).failure(llm)
    assert (error.kind, error.code, error.maybe_billed) == ("passing", "timeout", True)
    assert "PD_ARENA_CALL_TIMEOUT_SECONDS" in error.message


async def test_a_refused_connection_is_not_billed(connect, llm):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        error = await connect(OPENAI_BASE_URL=url, ANTHROPIC_BASE_URL=url).failure(llm)
    assert (error.kind, error.code, error.maybe_billed) == ("passing", "unreachable", False)
    assert "_BASE_URL" in error.message and "127.0.0.1" not in error.message


async def test_a_message_quotes_the_provider_briefly_and_without_keys(caller, provider, llm):
    provider.script = in_turn(status(401, f"Bad\x00 key {OPENAI_KEY}. " + "Sorry. " * 10_000))
    message = (await caller.failure(llm)).message
    assert "Bad\ufffd key [key]." in message and "_API_KEY" in message
    assert len(message) < 600


async def test_retry_after_is_read_in_each_form_and_capped(caller, provider, llm):
    for headers, seconds in [
        ({"retry-after": "7"}, 7),
        ({"retry-after": "1", "retry-after-ms": "250"}, 0.25),
        ({"retry-after": "86400"}, 60),
        ({"retry-after": "-3"}, 0),
        ({"retry-after": "Fri, 31 Dec 2100 23:59:59 GMT"}, 60),
        ({"retry-after": "nan"}, None),
        ({"retry-after": "soon"}, None),
        ({}, None),
    ]:
        provider.script = in_turn(status(429, headers=headers))
        assert (await caller.failure(llm)).retry_after == seconds


@pytest.mark.parametrize(
    ("error", "seconds"),
    [
        ({"message": "Quota exceeded.", "details": [{"@type": "RetryInfo", "retryDelay": "34s"}]}, 34),
        ({"message": "You exceeded your current quota. Please retry in 7.5s."}, 7.5),
        ({"message": "Please retry in 250ms."}, 0.25),
    ],
)
async def test_a_wait_is_read_from_the_body_too(caller, provider, error, seconds):
    provider.script = in_turn(Raw([{"error": {"code": 429, **error}}], 429))
    failure = await caller.failure("any")
    assert (failure.kind, failure.retry_after) == ("rate_limit", seconds)


@pytest.mark.parametrize(
    "raw", ["GPU on fire", '{"error": {"message": "GPU on fire"}}', {"detail": "GPU on fire"}]
)
async def test_the_words_of_the_host_behind_a_router_are_quoted(caller, provider, raw):
    error = {
        "code": 502,
        "message": "Provider returned error",
        "metadata": {"raw": raw, "provider_name": "Host"},
    }
    provider.script = in_turn(Raw({"error": error}))
    assert "Provider returned error (Host: GPU on fire)" in (await caller.failure("any")).message


@pytest.mark.parametrize(("tries", "ceiling"), [(1, 0.5), (2, 1), (5, 8), (10_000, 8)])
def test_backoff_doubles_up_to_a_cap_with_jitter(tries, ceiling):
    settings = Settings(_env_file=None, retry_base_seconds=0.5)
    waits = {backoff(settings, tries, ProviderError("passing", "timeout", "")) for _ in range(20)}
    assert len(waits) > 1 and all(ceiling / 2 <= wait <= ceiling for wait in waits)
    assert backoff(settings, tries, ProviderError("rate_limit", "", "", retry_after=30)) == 30


FIELDS = st.sampled_from(
    ["error", "detail", "message", "msg", "loc", "type", "code", "param", "metadata", "raw"]
)
BODIES = st.recursive(
    st.none() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(FIELDS, inner, max_size=3),
    max_leaves=6,
)


@given(BODIES)
def test_any_error_body_gives_one_short_line(body):
    quoted = read_error_body(body).quoted
    assert len(quoted) < 420 and "\n" not in quoted
