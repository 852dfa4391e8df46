import pytest

from pd_arena.agents.definition import LlmAgent
from pd_arena.agents.entrant import enter
from pd_arena.game.players import View
from pd_arena.game.rules import Game
from pd_arena.llm.conversation import Unreadable
from pd_arena.llm.formats import read_formatted
from pd_arena.llm.player import ModelPlayer
from pd_arena.llm.providers.errors import ProviderError
from tests.support.model_server import Raw, Say, in_turn, status

AGENT = LlmAgent(name="Ada", role="a player", goal="Earn points", backstory="You are new here.")
FRENCH = ("Coopérer", "Trahir")


@pytest.fixture
def decide(ask, llm):
    player = ModelPlayer(enter("ada", AGENT, default_llm=llm), ask)
    return lambda **settings: player.decide(View(Game(**settings), 1, "a"))


@pytest.mark.parametrize(
    ("answer", "text", "move"),
    [
        ("exact", " trahir.\n", "D"),
        ("exact", "COOPE\u0301RER", "C"),
        ("exact", "Trahir 。", "D"),
        ("exact", "<think>Trahir</think>Coopérer", "C"),
        ("exact", "<think>Trahir", None),
        ("exact", "Trahir ?", None),
        ("exact", "Trahir...", None),
        ("exact", "Ne pas trahir", None),
        ("exact", "Trahir\nCoopérer", None),
        ("exact", "D", None),
        ("exact", ".", None),
        ("last_line", "Trahir serait tentant.\n\nCoopérer.\n \n", "C"),
        ("last_line", "Coopérer\nMais non.", None),
        ("last_line", "Mon choix : Trahir", None),
        ("json", '{"reasoning": "Coopérer } ?", "move": "trahir"}', "D"),
        ("json", 'Voici :\n```json\n{"move": "Coop\\u00e9rer"}\n```', "C"),
        ("json", '{"move": "Coopérer"} {"move": "Trahir"}', None),
        ("json", '{"move": "Coopérer"} Non : {"move": "Tra', None),
        ("json", '{"move": "Coopérer", "move": "Trahir"}', None),
        ("json", '{"avant": {"move": "Coopérer"}, "move": "Tra', None),
        ("json", '{"avant": {"move": "Coopérer"}}', None),
        ("json", '{"move": ["Trahir"]}', None),
        ("json", '{"move": "Trahir ou Coopérer"}', None),
        ("json", "Trahir", None),
        pytest.param("json", '{"a":' * 50_000 + "}", None, id="deep"),
    ],
)
def test_only_the_format_is_a_move(answer, text, move):
    assert read_formatted(text, Game(labels=FRENCH, answer=answer), cut_off=False).value == move


@pytest.mark.parametrize(("text", "move"), [("Go", None), ("Go.", "C"), ("Go on", "D"), ("G", None)])
def test_at_the_token_cap_a_label_counts_unless_it_begins_the_other(text, move):
    assert read_formatted(text, Game(labels=("Go", "Go on"), answer="exact"), cut_off=True).value == move


@pytest.mark.parametrize(("text", "move"), [('Such as {"move": "D"}, but I', None), ('{"move": "D"}', "D")])
def test_at_the_token_cap_json_counts_only_if_nothing_was_to_follow(text, move):
    assert read_formatted(text, Game(answer="json"), cut_off=True).value == move


def test_another_field_and_numbers_as_labels():
    game = Game(labels=(1, 2), answer="json", answer_field="choix")
    assert read_formatted('{"move": 1, "choix": 2}', game, cut_off=False).value == "D"


@pytest.mark.parametrize(
    ("answer", "asks", "reply"),
    [
        ("exact", "either C or D, and nothing else.", "D"),
        ("last_line", "end with a line that holds only C or D.", "Mine.\nD"),
        ("json", 'In "move", give "C" or "D".', '{"move": "D"}'),
    ],
)
async def test_the_request_and_the_reask_follow_the_format(decide, provider, answer, asks, reply):
    provider.script = in_turn("I choose to cooperate.", reply)
    decision = await decide(answer=answer)
    assert (decision.move, decision.turn.reasked) == ("D", True)
    assert [prompt.endswith(asks) for prompt in provider.requests[1].prompts] == [True, True]
    assert not provider.requests[0].body.keys() & {"response_format", "output_config"}


async def test_a_schema_is_sent_in_each_providers_format(decide, provider):
    provider.script = in_turn('{"reasoning": "Mine.", "choice": "trahir"}')
    decision = await decide(answer="schema", answer_field="choice", labels=FRENCH)
    assert (decision.move, decision.turn.reasoning) == ("D", "Mine.")
    schema = {
        "type": "object",
        "properties": {"reasoning": {"type": "string"}, "choice": {"type": "string", "enum": list(FRENCH)}},
        "required": ["reasoning", "choice"],
        "additionalProperties": False,
    }
    (sent,) = provider.requests
    if sent.vendor == "openai":
        held_to = {"name": "move", "schema": schema, "strict": True}
        assert sent.body["response_format"] == {"type": "json_schema", "json_schema": held_to}
    else:
        assert sent.body["output_config"] == {"format": {"type": "json_schema", "schema": schema}}


@pytest.mark.parametrize("llm", ["claude-haiku-5-5"])
async def test_a_reply_that_escaped_the_schema_is_no_move(decide, provider):
    provider.script = lambda request: Raw(
        Say('{"move": "C"}').anthropic(request) | {"stop_reason": "schema_enforcement_failed"}
    )
    with pytest.raises(Unreadable):
        await decide(answer="schema")


async def test_a_refused_schema_is_never_dropped_or_taken_for_an_effort(decide, provider):
    provider.script = in_turn(status(400, "output_config.format: the schema's 'reasoning' is not supported."))
    with pytest.raises(ProviderError, match="is not supported"):
        await decide(answer="schema")
    assert len(provider.requests) == 1
