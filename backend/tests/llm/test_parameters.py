import pytest

from pd_arena.llm.conversation import Conversation, Message
from pd_arena.llm.providers.errors import ProviderError
from pd_arena.llm.tools import DECOYS
from tests.support.model_server import Raw, Say, in_turn, refusing, status, thinking, unsupported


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
    [(1, {"type": "between_tools"}, 512, ()), (2, {"type": "adaptive"}, 4096, ("reasoning_effort",))],
)
async def test_claude_is_asked_both_ways_to_stop_thinking(caller, provider, refusals, sent, cap, refused):
    provider.script = in_turn(*[status(400, '"thinking.type.disabled" is not supported.')] * refusals, "C")
    request, _ = await caller.call("claude-opus-5-6")
    assert (request.body.get("thinking"), request.body["max_tokens"]) == (sent, cap)
    assert request.refused_parameters == refused


async def test_an_effort_reaches_each_provider_with_the_larger_cap(caller):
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


async def test_a_cap_that_is_too_large_is_the_users_to_fix(caller, provider, llm):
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


def with_efforts(
    *efforts, says="Unsupported value: 'reasoning_effort' does not support '{}' with this model."
):
    def script(request):
        effort = request.body.get("reasoning_effort")
        return "C" if effort in (*efforts, None) else status(400, says.format(effort))

    return script


@pytest.mark.parametrize(
    ("chosen", "has", "sent"),
    [
        ("minimal", ("none", "low", "medium"), "low"),
        ("max", ("low", "medium", "high"), "high"),
        ("medium", ("low", "high"), "low"),
        ("none", ("medium", "high"), "medium"),
        (None, ("low", "high"), "low"),
    ],
)
async def test_an_effort_that_a_model_lacks_falls_to_the_nearest(caller, provider, chosen, has, sent):
    provider.script = with_efforts(*has)
    request, _ = await caller.call("gpt-6-sol", reasoning_effort=chosen)
    assert (request.body["reasoning_effort"], request.refused_parameters) == (sent, ("reasoning_effort",))
    assert (await caller.prepare("gpt-6-sol", reasoning_effort=has[-1])).refused_parameters == ()


async def test_a_list_of_the_efforts_that_there_are_is_taken_at_its_word(caller, provider):
    provider.script = with_efforts("high", says="Bad reasoning_effort '{}'. Supported values are: 'high'.")
    assert (await caller.call("gpt-6-sol"))[0].body["reasoning_effort"] == "high"
    assert len(provider.requests) == 2


async def test_what_is_refused_beside_tools_is_still_sent_without_them(caller, provider):
    refusal = status(400, "Function tools with reasoning_effort are not supported.", param="reasoning_effort")
    provider.script = lambda request: (
        refusal if "tools" in request.body and request.body.get("reasoning_effort") != "none" else "C"
    )
    with_tools = Conversation("", (Message("user", "C or D?"),), DECOYS)
    early = await caller.prepare("deployment", reasoning_effort="high")
    request, _ = await caller.call("deployment", with_tools, reasoning_effort="high")
    assert (request.body["reasoning_effort"], request.refused_parameters) == ("none", ("reasoning_effort",))
    assert caller.clients.is_current(early) and early.body["reasoning_effort"] == "high"


@pytest.fixture
def services(connect, provider):
    names = ("gemini", "openrouter")
    return connect(endpoints={name: {"base_url": f"{provider.url}/v1"} for name in names})


INVALID = "Request contains an invalid argument."


@pytest.mark.parametrize(
    ("model", "has", "sent"),
    [
        ("gemini-3.5-flash-lite", ("minimal", "low"), ["minimal"]),
        ("gemini-3.1-pro", ("low", "high"), ["minimal", "low"]),
        ("gemini-pro-latest", ("low", "high"), ["none", "minimal", "low"]),
    ],
)
async def test_gemini_plays_at_its_lowest_effort_though_it_names_nothing(
    services, provider, model, has, sent
):
    provider.script = with_efforts(*has, says=INVALID)
    request, _ = await services.call(f"gemini/{model}")
    assert [each.body["reasoning_effort"] for each in provider.requests] == sent
    assert (request.refused_parameters, request.body["max_tokens"]) == (("reasoning_effort",), 4096)


@pytest.mark.parametrize("has_answered", [False, True])
async def test_a_guess_that_does_not_help_is_withdrawn(services, provider, has_answered):
    before = await services.prepare("gemini/gemini-3-flash", reasoning_effort="high")
    if has_answered:
        await services.clients.send(before)
    provider.script = in_turn(status(400, INVALID))
    assert (await services.failure("gemini/gemini-3-flash", reasoning_effort="high")).code == "rejected"
    assert services.clients.is_current(before) and len(provider.requests) == (2 if has_answered else 3)


async def test_thinking_that_shows_only_in_the_total_raises_the_cap(caller, provider):
    def hidden(request):
        usage = {"prompt_tokens": 100, "completion_tokens": 0, "total_tokens": 612}
        return Raw(Say("", cut_off=True).openai(request) | {"usage": usage})

    provider.script = hidden
    _, reply = await caller.call("any")
    assert (reply.output_tokens, reply.thinking_tokens) == (512, 512)
    assert (await caller.prepare("any")).parameters.cap == 4096


@pytest.mark.parametrize(
    ("lacks", "refused"),
    [
        ((), ()),
        (("reasoning_effort",), ()),
        (("temperature",), ("temperature",)),
        (("temperature", "reasoning_effort"), ("temperature",)),
    ],
)
async def test_openrouter_is_held_to_the_temperature_or_it_is_reported(services, provider, lacks, refused):
    def route(request):
        required = request.body.get("provider", {}).get("require_parameters")
        no_host = status(404, "No endpoints found that can handle the requested parameters.")
        return no_host if required and set(lacks) & set(request.body) else "C"

    provider.script = route
    request, _ = await services.call("openrouter/maker/model", temperature=0.7)
    assert request.refused_parameters == refused
    assert ("temperature" in request.body) == ("provider" in request.body) == (not refused)


@pytest.mark.parametrize(
    ("usage", "cost"),
    [
        ({"cost": 0.25}, 0.25),
        ({"cost": 0}, 0),
        ({"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 1}}, 1.25),
        ({"cost": "free"}, None),
        ({"cost": -1}, None),
    ],
)
async def test_openrouters_own_charge_is_the_cost(services, provider, usage, cost):
    provider.script = lambda request: Raw(Say().openai(request) | {"usage": usage})
    assert services.clients.cost(*await services.call("openrouter/maker/model")) == cost
    assert services.clients.cost(*await services.call("gemini/unpriced")) is None


@pytest.mark.parametrize(
    "refusal",
    [
        status(400, "System role not supported"),
        status(400, "Developer instruction is not enabled for models/gemma-3-27b-it"),
        status(400, "Unsupported value: 'messages[0].role' does not support 'system' with this model."),
        status(500, "Conversation roles must alternate user/assistant/user/assistant/..."),
    ],
)
async def test_a_refused_system_message_is_folded_into_the_users(caller, provider, llm, refusal):
    provider.script = lambda request: refusal if request.system else "C"
    request, _ = await caller.call(llm)
    assert request.body["messages"] == [{"role": "user", "content": "Be brief.\n\nC or D?"}]
    assert request.refused_parameters == ("system",)
