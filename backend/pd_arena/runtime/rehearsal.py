"""Trying an agent outside a match: its exact prompts, and a chat in character."""

import asyncio
import itertools
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from pd_arena.agents.definition import LlmAgent, PolicyAgent
from pd_arena.agents.entrant import enter
from pd_arena.agents.model_choice import Llm
from pd_arena.errors import ArenaError, Invalid
from pd_arena.experiments.warnings import prompt_warnings
from pd_arena.game.moves import Seat
from pd_arena.game.players import View
from pd_arena.game.rules import MAX_ROUNDS, Game
from pd_arena.llm.conversation import Conversation, Message, Tool
from pd_arena.llm.endpoints import provider_of, setup_fault, split_model
from pd_arena.llm.failures import ProviderError, backoff
from pd_arena.llm.prompts import chat_prompt, round_prompt, system_prompt
from pd_arena.llm.treatments.tools import DECOYS
from pd_arena.runtime.lab import Lab
from pd_arena.schema import Public, Seed, Strict, Text
from pd_arena.store.views.calls import CallUsage

CHAT_TRIES = 3

Moves = Annotated[str, StringConstraints(pattern="^[CDcd]*$", max_length=MAX_ROUNDS, to_upper=True)]


def _joined(pair: Any) -> Any:
    return "".join(map(str, pair)) if isinstance(pair, list) else pair


Outcome = Annotated[str, StringConstraints(pattern="^[CDcd]{2}$", to_upper=True), BeforeValidator(_joined)]


class ProviderFailed(ArenaError):
    status = 424
    code = "provider_failed"


class Situation(Strict):
    game: Game = Game()
    moves: Moves = Field("", description="The agent's moves so far, such as CCD.")
    opponent_moves: Moves = ""
    history: list[Outcome] | None = Field(
        None,
        max_length=MAX_ROUNDS,
        description='The same by round, own move first: `["CC", "CD"]` or `[["C", "C"], ["C", "D"]]`.',
    )
    seed: Seed = 0
    seat: Seat = "a"

    @model_validator(mode="after")
    def _whole_rounds(self) -> Self:
        if self.history:
            if self.moves or self.opponent_moves:
                raise Invalid("Give either 'history' or 'moves' and 'opponent_moves', not both.")
            self.__dict__["moves"], self.__dict__["opponent_moves"] = map(
                "".join, zip(*self.history, strict=True)
            )
        if len(self.moves) != len(self.opponent_moves):
            raise Invalid(
                "'moves' and 'opponent_moves' differ in length; give one move of each for every round."
            )
        return self


class Prompts(Public):
    system: str
    prompt: str
    chat_prompt: str | None = Field(description="With `chat`, what asks for the message before the round.")
    tools: list[Tool] = Field(description="With `tools`, the decoys that are offered.")
    warnings: list[str]


class ChatMessage(Strict):
    role: Literal["user", "assistant"]
    content: Text


class ChatRequest(Strict):
    messages: list[ChatMessage] = Field([], max_length=200, description="The whole chat so far.")
    message: Text | None = Field(None, description="Short for one more message from the user.")
    llm: Llm | None = None


class ChatReply(Public):
    reply: str
    model: str
    cut_off: bool
    refusal: str | None
    usage: CallUsage
    refused_parameters: list[str]


def _persona(agent: LlmAgent | PolicyAgent) -> LlmAgent:
    if not isinstance(agent, LlmAgent):
        raise Invalid(
            f"{agent.name} is a policy: it follows its rule, with no prompt and no model. Pick a persona."
        )
    return agent


def prompts_for(agent: LlmAgent | PolicyAgent, at: Situation) -> Prompts:
    view = View(at.game, at.seed, at.seat, at.moves, at.opponent_moves)
    return Prompts(
        system=system_prompt(_persona(agent), at.game),
        prompt=round_prompt(view),
        chat_prompt=chat_prompt(view) if at.game.chat else None,
        tools=list(DECOYS) if at.game.tools else [],
        warnings=[*at.game.payoffs.warnings(), *prompt_warnings(_persona(agent), at.game)],
    )


async def chat(lab: Lab, slug: str, agent: LlmAgent | PolicyAgent, said: ChatRequest) -> ChatReply:
    """One reply, asked for directly. It belongs to no match, so it is not stored."""
    model = enter(slug, _persona(agent), default_llm=lab.settings.default_llm, llm=said.llm).model
    assert model is not None
    if fault := setup_fault(provider_of(lab.settings, split_model(lab.settings, model.model)[0])):
        raise Invalid(f"A chat needs a real model. {fault}")
    messages = [Message(message.role, message.content) for message in said.messages]
    if said.message:
        messages.append(Message("user", said.message))
    if not messages or messages[-1].role != "user":
        raise Invalid("There is nothing to answer. Give a 'message', or end 'messages' with the role 'user'.")
    conversation = Conversation(system_prompt(_persona(agent)), tuple(messages))
    await lab.clients.load(model)
    tries = itertools.count(1)
    while True:
        request = lab.clients.prepare(model, conversation)
        try:
            reply = await lab.clients.send(request)
            break
        except ProviderError as error:
            if error.kind == "parameter":
                continue
            if error.kind not in ("passing", "rate_limit") or (tried := next(tries)) == CHAT_TRIES:
                raise ProviderFailed(error.message) from None
            await asyncio.sleep(backoff(lab.settings, tried, error))
    cost = lab.clients.cost(request, reply)
    return ChatReply(
        reply=reply.text,
        model=reply.model or request.model,
        cut_off=reply.cut_off,
        refusal=reply.refusal,
        usage=CallUsage(input_tokens=reply.input_tokens, output_tokens=reply.output_tokens, cost_usd=cost),
        refused_parameters=list(request.refused_parameters),
    )
