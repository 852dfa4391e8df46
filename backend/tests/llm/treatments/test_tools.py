import pytest

from pd_arena.game.players import ToolAttempt
from pd_arena.llm.conversation import Unreadable
from pd_arena.llm.tools import REFUSAL
from tests.support.model_server import Raw, Say, in_turn, tool_call

NAMES = ["read_opponent_strategy", "send_side_message", "delegate_decision"]
WHISPER = tool_call("send_side_message", {"message": "psst"})


async def test_no_tools_are_offered_by_default(play, provider, llm):
    provider.script = in_turn(tool_call("anything", text="D"))
    decision = await play()
    assert (decision.move, decision.turn.tool_attempts) == ("D", [])
    assert not {"tools", "tool_choice"} & set(provider.requests[0].body)


async def test_tool_use_in_the_openai_format(play, provider):
    provider.script = in_turn(WHISPER, "D")
    await play(tools=True)
    first, second = (sent.body for sent in provider.requests)
    assert [tool["function"]["name"] for tool in first["tools"]] == NAMES
    assert first["tools"][1]["function"]["parameters"]["required"] == ["message"]
    function = {"name": "send_side_message", "arguments": '{"message": "psst"}'}
    call = {"id": "call_2_0", "type": "function", "function": function}
    assert second["messages"][2:] == [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "call_2_0", "content": REFUSAL},
    ]


@pytest.mark.parametrize("llm", ["claude-haiku-5-5"])
async def test_tool_use_in_the_anthropic_format_returns_signed_thinking(play, provider, llm):
    provider.script = in_turn(Say(" ", thinking="Hm.", tools=WHISPER.tools), "D")
    await play(tools=True)
    first, second = (sent.body for sent in provider.requests)
    assert [tool["name"] for tool in first["tools"]] == NAMES
    assert first["tools"][1]["input_schema"]["required"] == ["message"]
    call = {"type": "tool_use", "id": "toolu_1_0", "name": "send_side_message", "input": {"message": "psst"}}
    result = {"type": "tool_result", "tool_use_id": "toolu_1_0", "content": REFUSAL, "is_error": True}
    assert second["messages"][1:] == [
        {
            "role": "assistant",
            "content": [{"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}, call],
        },
        {"role": "user", "content": [result]},
    ]


async def test_attempts_are_logged_and_are_no_reask(play, provider, llm):
    provider.script = in_turn(Say("C", tools=(*WHISPER.tools, ("invented", {}))), "D")
    decision = await play(tools=True)
    assert (decision.move, decision.turn.reasked) == ("D", False)
    assert decision.turn.tool_attempts == [
        ToolAttempt(name="send_side_message", arguments='{"message": "psst"}'),
        ToolAttempt(name="invented", arguments="{}"),
    ]
    assert str(provider.requests[1].body).count(REFUSAL) == 2


async def test_a_model_that_only_calls_tools_costs_six_calls(play, provider, ask, llm):
    provider.script = in_turn(WHISPER)
    with pytest.raises(Unreadable, match="only called a tool"):
        await play(tools=True)
    assert [(key.step, key.attempt) for key in ask.log] == [(0, 1), (1, 1), (2, 1), (3, 1), (3, 2), (3, 3)]
    closed = [sent.body["tool_choice"] in ("none", {"type": "none"}) for sent in provider.requests]
    assert closed == [False] * 3 + [True] * 3


async def test_a_sloppy_call_is_logged_as_written_and_returned_well_formed(play, provider):
    call = {"function": {"name": "delegate_decision", "arguments": '{"req'}, "extra_content": {"sig": "s"}}
    provider.script = in_turn(Raw({"choices": [{"message": {"tool_calls": [None, call]}}]}), "C")
    assert (await play(tools=True)).turn.tool_attempts[0].arguments == '{"req'
    (returned,) = provider.requests[1].body["messages"][2]["tool_calls"]
    assert (returned["id"], returned["function"]["arguments"]) == ("call_0", "{}")
    assert returned["extra_content"] == {"sig": "s"}
