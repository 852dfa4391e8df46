import pytest

from pd_arena.llm.failures import ProviderError
from tests.support.model_server import Raw, in_turn, refusing, status, thinking, unsupported


async def test_a_refused_temperature_is_left_out_remembered_and_reported(caller, provider, llm):
    provider.script = refusing("temperature")
    early = await caller.prepare(llm, temperature=0)
    assert caller.clients.is_current(early)
    request, _ = await caller.call(llm, temperature=0)
    assert request.refused_parameters == ("temperature",) and "temperature" not in request.body
    assert not caller.clients.is_current(early) and caller.clients.is_current(request)

    later, _ = await caller.call(llm, temperature=0.7)
    assert later.refused_parameters == ("temperature",) and len(provider.requests) == 3
    assert (await caller.prepare(f"{llm}-other", temperature=0)).body["temperature"] == 0


async def test_a_request_that_was_already_on_its_way_is_prepared_again_too(caller, provider, llm):
    provider.script = refusing("temperature")
    early = await caller.prepare(llm, temperature=0)
    await caller.call(llm, temperature=0)
    with pytest.raises(ProviderError) as caught:
        await caller.clients.send(early)
    assert caught.value.kind == "parameter"


@pytest.mark.parametrize("refused", [{"temperature": 1.5}, {"temperature": 0, "reasoning_effort": "high"}])
async def test_a_temperature_refused_in_one_case_is_still_sent_in_others(caller, provider, llm, refused):
    provider.script = in_turn(status(400, "`temperature` may only be 1 when thinking is enabled."), "C")
    assert (await caller.call(llm, **refused))[0].refused_parameters == ("temperature",)
    assert (await caller.prepare(llm, temperature=0)).body["temperature"] == 0


async def test_a_model_that_cannot_think_gives_no_warning(caller, provider):
    provider.script = refusing("reasoning_effort")
    request, _ = await caller.call("plain-model", temperature=0)
    assert (request.refused_parameters, provider.requests[-1].cap) == ((), 512)
    assert request.body["temperature"] == 0
    asked, _ = await caller.call("plain-model", reasoning_effort="low")
    assert asked.refused_parameters == ("reasoning_effort",)


async def test_models_known_not_to_think_are_not_asked_to_stop(caller):
    assert "reasoning_effort" not in (await caller.prepare("gpt-4.1-mini")).body


async def test_a_model_that_must_think_gets_the_larger_cap_and_a_warning(caller, provider):
    complaint = "Unsupported value: 'reasoning_effort' does not support 'none' with this model."
    provider.script = in_turn(status(400, complaint), "C")
    request, _ = await caller.call("o3")
    assert (request.refused_parameters, provider.requests[-1].cap) == (("reasoning_effort",), 4096)
    assert (await caller.prepare("o3", reasoning_effort="low")).body["reasoning_effort"] == "low"


@pytest.mark.parametrize(
    ("refusals", "sent", "cap", "refused"),
    [(1, {"type": "between_tools"}, 512, ()), (2, None, 4096, ("reasoning_effort",))],
)
async def test_claude_is_asked_both_ways_to_stop_thinking(caller, provider, refusals, sent, cap, refused):
    provider.script = in_turn(*[status(400, '"thinking.type.disabled" is not supported.')] * refusals, "C")
    request, _ = await caller.call("claude-opus-5-6")
    assert (request.body.get("thinking"), request.body["max_tokens"]) == (sent, cap)
    assert request.refused_parameters == refused


async def test_an_effort_reaches_each_wire_with_the_larger_cap(caller):
    gpt = (await caller.prepare("gpt-6-luna", reasoning_effort="high")).body
    claude = (await caller.prepare("claude-opus-5-6", reasoning_effort="high")).body
    assert (gpt["reasoning_effort"], gpt["max_completion_tokens"]) == ("high", 4096)
    assert (claude["thinking"], claude["output_config"]) == ({"type": "adaptive"}, {"effort": "high"})
    assert claude["max_tokens"] == 4096


@pytest.mark.parametrize(
    ("answer", "cap"), [(thinking("Hm."), 4096), ("<think>Hm, so", 4096), ("<think>\n\n</think>C", 512)]
)
async def test_a_model_seen_thinking_gets_the_larger_cap(caller, provider, llm, answer, cap):
    provider.script = in_turn(answer)
    await caller.call(llm)
    await caller.call(llm)
    await caller.call(llm, max_output_tokens=40)
    assert [sent.cap for sent in provider.requests] == [512, cap, 40]


async def test_the_cap_changes_its_name_and_is_never_dropped(caller, provider):
    provider.script = refusing("max_completion_tokens")
    request, _ = await caller.call("gpt-6-luna")
    assert (request.body["max_tokens"], request.refused_parameters) == (512, ())
    provider.script = refusing("max_tokens")
    assert (await caller.failure("gpt-6-luna")).code == "rejected"


async def test_a_cap_that_is_too_large_is_the_users_to_mend(caller, provider, llm):
    provider.script = in_turn(status(400, "max_completion_tokens (max_tokens) is too large: 99999."))
    assert "too large" in (await caller.failure(llm, max_output_tokens=99_999)).message
    assert len(provider.requests) == 1


async def test_a_server_that_names_every_parameter_for_ever_ends_in_an_error(caller, provider, llm):
    provider.script = in_turn(unsupported("temperature thinking max_tokens max_completion_tokens"))
    assert (await caller.failure(llm, temperature=0)).kind == "request"


async def test_only_the_named_parameter_goes_when_the_error_echoes_the_request(caller, provider):
    fault = {"loc": ["body", "reasoning_effort"], "msg": "Not permitted", "input": {"temperature": 0}}
    provider.script = in_turn(Raw({"detail": [fault]}, 422), "C")
    request, _ = await caller.call("local", temperature=0)
    assert "temperature" in request.body and "reasoning_effort" not in request.body


async def test_a_models_name_is_not_taken_for_a_parameter(caller, provider):
    provider.script = in_turn(status(400, "kimi-thinking has been retired."))
    assert (await caller.failure("kimi-thinking")).code == "rejected"
    assert len(provider.requests) == 1
