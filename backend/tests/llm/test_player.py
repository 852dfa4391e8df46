import pytest

from pd_arena.agents.definition import LlmAgent
from pd_arena.agents.entrant import enter
from pd_arena.game.players import Turn, View
from pd_arena.game.rules import Game
from pd_arena.llm.conversation import Unreadable
from pd_arena.llm.player import ModelPlayer
from pd_arena.llm.prompts import round_prompt
from tests.support.model_server import Say, cut_off, in_turn, refusal, refusing, thinking

AGENT = LlmAgent(name="Ada", role="a player", goal="Earn points", backstory="You are new here.")
VIEW = View(Game(), 1, "b", "C", "D")


@pytest.fixture
def player(ask, llm):
    return ModelPlayer(enter("ada", AGENT, default_llm=llm), ask)


async def test_a_stated_move_comes_with_its_reasoning(player, provider, llm):
    provider.script = in_turn("D\nThey betrayed me.")
    decision = await player.decide(VIEW)
    assert (decision.move, decision.turn) == ("D", Turn(reasoning="They betrayed me.", model=llm))
    (sent,) = provider.requests
    assert sent.system == "You are a player. You are new here.\n\nYour goal: Earn points."
    assert sent.prompts == [round_prompt(VIEW)]


async def test_thinking_is_never_the_move(player, provider):
    provider.script = in_turn(thinking("I choose D.", ""), "<think>I choose D.</think>", "C")
    assert (await player.decide(VIEW)).move == "C"


async def test_a_reply_without_a_move_is_asked_again_in_the_same_conversation(player, provider, ask):
    provider.script = in_turn(cut_off("Considering the"), "D")
    decision = await player.decide(VIEW)
    assert (decision.move, decision.turn.reasked, decision.turn.cut_off) == ("D", True, True)
    *_, said, reminder = provider.requests[1].body["messages"]
    assert said == {"role": "assistant", "content": "Considering the"}
    assert "did not state one move for round 2" in reminder["content"]
    assert [(key.round, key.seat, key.attempt) for key in ask.log] == [(2, "b", 1), (2, "b", 2)]


@pytest.mark.parametrize(("labels", "reply"), [(("C", "D"), "D"), (("OptionA", "OptionB"), "Option B")])
async def test_exactly_a_label_is_a_move_at_the_token_cap(player, provider, labels, reply):
    provider.script = in_turn(cut_off(reply))
    decision = await player.decide(View(Game(labels=labels), 1, "a"))
    assert (decision.move, decision.turn.reasked, len(provider.requests)) == ("D", False, 1)


async def test_under_a_custom_prompt_the_move_alone_is_asked_for_again(player, provider):
    provider.script = in_turn("Je choisis de trahir.", "Trahir")
    game = Game(prompt="Manche {round}. {options} ?", labels=("Coopérer", "Trahir"))
    assert (await player.decide(View(game, 1, "a"))).move == "D"
    assert provider.requests[1].prompts[-1].endswith("\n\nReply with your move alone: Coopérer or Trahir.")


async def test_an_empty_reply_is_not_sent_back(player, provider):
    provider.script = in_turn(" \n", "C")
    await player.decide(VIEW)
    again = provider.requests[1]
    assert [each["role"] for each in again.body["messages"] if each["role"] != "system"] == ["user"]
    assert again.prompt.startswith(round_prompt(VIEW)) and "did not state" in again.prompt


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("Tough one.", 'was "Tough one."'),
        (refusal(), "refusal .*reasoning_extraction"),
        (Say("C", refusal="cyber"), "refusal .*cyber"),
        (cut_off(""), "empty, cut off .* raise max_output_tokens"),
    ],
)
async def test_three_replies_without_a_move_fail_the_turn(player, provider, answer, words):
    provider.script = in_turn(answer)
    with pytest.raises(Unreadable, match=f"In round 2, Ada stated no move in 3 replies.*{words}"):
        await player.decide(VIEW)
    assert len(provider.requests) == 3


async def test_each_resume_grants_three_fresh_attempts_and_repeats_none(player, provider, ask):
    provider.script = in_turn(*["Hm."] * 6, "D")
    for paid in (3, 6):
        with pytest.raises(Unreadable):
            await player.decide(VIEW)
        assert len(provider.requests) == paid
    decision = await player.decide(VIEW)
    assert (decision.move, decision.turn.reasked) == ("D", True)
    assert await player.decide(VIEW) == decision
    assert [len(sent.prompts) for sent in provider.requests] == [1, 2, 3, 1, 2, 3, 1]
    assert [key.attempt for key in ask.log] == [1, 2, 3, 4, 5, 6, 7]


async def test_a_turn_tells_which_parameters_were_refused(player, provider):
    provider.script = refusing("temperature")
    assert (await player.decide(VIEW)).turn.refused_parameters == ["temperature"]
