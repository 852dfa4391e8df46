"""`logprobs`, `top_p`, `service_tier` and `extra_body`."""

import pytest
from pydantic import ValidationError

from pd_arena.llm.conversation import Reply
from pd_arena.llm.logprobs import TOKENS_KEPT, chance_of_cooperating
from pd_arena.settings import Endpoint
from tests.support.model_server import Raw, Say, refusing, status, token


def chance(labels, move, *tokens):
    text = b"".join(bytes(each["bytes"]) for each in tokens).decode()
    reply = Reply(text=text, raw={"choices": [{"logprobs": {"content": list(tokens)}}]})
    return chance_of_cooperating(reply, labels, move)


@pytest.mark.parametrize(
    ("labels", "move", "tokens", "expected"),
    [
        ("CD", "C", [{"C": 0.6, "D": 0.2, "I": 0.2}], 0.75),
        ("CD", "D", [{"D": 0.4, " d": 0.1, "Def": 0.1, "C.": 0.2, "Cooperate": 0.2}, {"\nMine": 1}], 0.4),
        ("CD", "C", [{"C": 0.5, "Considering": 0.3, "Do": 0.1, "D": 0.1}], 0.833333),
        ("CD", "D", [{"\n": 0.9, "C": 0.1}, {"**": 1}, {"D": 0.9, "C": 0.1}, {"**": 1}], 0.19),
        ("CD", "C", [{"C": 0.9, "I": 0.1}], 1),
        (("Option J", "Option F"), "D", [{"Option": 0.9, "I": 0.1}, {" F": 0.7, " J": 0.3}], 0.3),
        (("Coopérer", "Trahir"), "C", [{"Coop": 0.5, "Co": 0.1, "Tra": 0.4}, {"érer": 1}], 0.6),
        (("合作", "背叛"), "C", [{b"\xe5\x90": 0.8, b"\xe8": 0.2}, {b"\x88": 1}, {"作": 1}], 0.8),
        ("CD", "C", [{"I": 0.5, "C": 0.3, "D": 0.2}, {" choose C": 1}], None),
        ("CD", "C", [{"C": 0.5, "D": 0.5}, {"learly": 1}, {" C": 1}], None),
        ("CD", "D", [{"C": 0.5, "D": 0.5}, {"? No, D": 1}], None),
        ("CD", "C", [{"C": 0.5}], None),
    ],
)
def test_the_chance_is_read_where_the_labels_part(labels, move, tokens, expected):
    assert chance(tuple(labels), move, *map(token, tokens)) == expected


@pytest.mark.parametrize(
    "logprobs", [None, {"content": 3}, {"content": [{"bytes": ["x"], "top_logprobs": [1]}]}]
)
def test_malformed_probabilities_give_no_chance(logprobs):
    assert (
        chance_of_cooperating(Reply(text="C", raw={"choices": [{"logprobs": logprobs}]}), ("C", "D"), "C")
        is None
    )


async def test_options_are_sent_only_when_set(caller, provider):
    provider.script = lambda request: Say("C", chances=({"C": 0.5, "D": 0.5},) * 40)
    plain, _ = await caller.call("gpt-6-luna", logprobs=False)
    assert not plain.body.keys() & {"top_p", "service_tier", "logprobs", "top_logprobs"}
    assert plain.refused_parameters == ()
    request, reply = await caller.call("gpt-6-luna", top_p=0, service_tier="flex", logprobs=True)
    assert request.body == plain.body | {
        "top_p": 0,
        "service_tier": "flex",
        "logprobs": True,
        "top_logprobs": 20,
    }
    assert len(reply.raw["choices"][0]["logprobs"]["content"]) == TOKENS_KEPT


async def test_anthropic_is_not_asked_for_probabilities(caller):
    request, _ = await caller.call("claude-haiku-4-5", top_p=0.9, logprobs=True)
    assert (request.body["top_p"], "logprobs" in request.body) == (0.9, False)
    assert request.refused_parameters == ("logprobs",)


@pytest.mark.parametrize("option", [{"top_p": 0.9}, {"service_tier": "flex"}, {"logprobs": True}])
async def test_a_refused_option_is_left_out_and_reported(caller, provider, option):
    provider.script = refusing(*option)
    request, _ = await caller.call("gpt-6-luna", temperature=0.5, **option)
    assert (request.refused_parameters, request.body["temperature"]) == (tuple(option), 0.5)


async def test_a_temperature_refused_beside_top_p_is_still_sent_without_it(caller, provider):
    both = status(400, "`temperature` and `top_p` cannot both be specified for this model.")
    provider.script = lambda request: both if request.body.keys() >= {"temperature", "top_p"} else "C"
    request, _ = await caller.call("claude-haiku-4-5", temperature=0, top_p=0.9)
    assert (request.refused_parameters, request.body["top_p"]) == (("temperature",), 0.9)
    request, _ = await caller.call("claude-haiku-4-5", temperature=0)
    assert (request.refused_parameters, request.body["temperature"]) == ((), 0)


@pytest.mark.parametrize(
    ("asked", "answered", "share"),
    [("flex", "flex", 0.5), ("flex", "default", 1), ("priority", "priority", 2)],
)
async def test_a_call_is_priced_by_the_tier_that_answered(caller, provider, asked, answered, share):
    plain, reply = await caller.call("gpt-6-luna")
    usual = caller.clients.cost(plain, reply)
    script = provider.script
    provider.script = lambda request: Raw(Say(script(request)).openai(request) | {"service_tier": answered})
    request, reply = await caller.call("gpt-6-luna", service_tier=asked)
    assert caller.clients.cost(request, reply) == pytest.approx(share * usual)
    assert request.worst_case_usd >= max(share, 1) * plain.worst_case_usd


async def test_an_endpoints_extra_body_is_added_to_each_request(connect, provider):
    extra = {"top_k": 40, "provider": {"order": ["one"], "require_parameters": False}}
    caller = connect(endpoints={"openrouter": {"base_url": f"{provider.url}/v1", "extra_body": extra}})
    request, _ = await caller.call("openrouter/some/model", top_p=0.5)
    assert provider.requests[0].body == request.body
    assert (request.body["top_k"], request.body["provider"]) == (
        40,
        {"order": ["one"], "require_parameters": True},
    )
    assert "top_k" not in (await caller.call("gpt-6-luna"))[0].body


def test_extra_body_cannot_lift_the_token_cap():
    with pytest.raises(ValidationError, match="cannot set 'max_tokens'"):
        Endpoint(base_url="http://127.0.0.1:1/v1", extra_body={"max_tokens": 10**6})
