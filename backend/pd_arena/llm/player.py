"""A player whose moves a language model states."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pd_arena.agents.definition import LlmAgent, Opponent
from pd_arena.agents.entrant import Entrant
from pd_arena.game.players import Decision, Speech, Turn, View
from pd_arena.llm import chat, tools
from pd_arena.llm.conversation import (
    CALLS_A_TOOL,
    Answer,
    Ask,
    CallKey,
    Conversation,
    Message,
    Reading,
    Reply,
    ToolUse,
    Unreadable,
)
from pd_arena.llm.formats import read_formatted, reply_schema
from pd_arena.llm.logprobs import chance_of_cooperating
from pd_arena.llm.prompts import chat_prompt, reask_prompt, round_prompt, system_prompt
from pd_arena.llm.reading.moves import read_move, reasoning_of
from pd_arena.llm.variables import NO_OPPONENT

ATTEMPTS = 3

_FIXES = {"auto": "reword the agent", "schema": "use a server that enforces schemas"}  # by `answer`
_ASK_FOR_THE_FORM = "have the prompt ask for the form that 'answer' reads,"


class ModelPlayer:
    """A persona's seat. It writes the prompts, and asks again if a reply states no move."""

    def __init__(self, entrant: Entrant, ask: Ask, opponent: Opponent = NO_OPPONENT) -> None:
        if entrant.persona is None or entrant.model is None:
            raise ValueError(f"'{entrant.slug}' is not played by a model.")
        self._agent = entrant.persona
        self._model = entrant.model
        self._ask = ask
        self._opponent = opponent

    async def speak(self, view: View) -> Speech:
        """A model may have nothing to say, so it is never asked again."""
        key, opening = CallKey(view.round, view.seat, "chat"), self._opening(view, chat_prompt)
        answer = await self._ask(key, self._model, opening, partial(chat.read_declaration, view))
        return chat.speech_of(view, answer.reply, answer.reading)

    async def decide(self, view: View) -> Decision:
        answers: dict[CallKey, Answer] = {}
        for first_attempt in itertools.count(1, ATTEMPTS):
            latest = await self._try_for_a_move(view, first_attempt)
            answers |= latest
            key, last = [*latest.items()][-1]
            if move := last.reading.value:
                turn = _turn(view, [*answers.values()], key.attempt)
                if self._model.logprobs:
                    turn.p_cooperate = chance_of_cooperating(last.reply, view.game.move_labels, move)
                return Decision("C" if move == "C" else "D", turn)
            # If all came from the log, the turn failed in an earlier run, and resuming grants fresh attempts.
            if not all(answer.replayed for answer in latest.values()):
                break
        raise Unreadable(_why_unreadable(self._agent.name, view, last))

    async def _try_for_a_move(self, view: View, first_attempt: int) -> dict[CallKey, Answer]:
        """One conversation. It ends at a move, or after three replies that neither state one nor use a tool."""
        conversation = self._opening(view, round_prompt)
        if view.game.answer == "schema":
            conversation = replace(conversation, schema=reply_schema(view.game))
        if view.game.tools:
            conversation = replace(conversation, tools=tools.DECOYS)
        answers, step, attempt = {}, 0, first_attempt
        while attempt < first_attempt + ATTEMPTS:
            may_call = view.game.tools and step < tools.MAX_TOOL_STEPS
            key = CallKey(view.round, view.seat, "move", step, attempt)
            read = partial(read_reply, view, may_call_tools=may_call)
            answer = await self._ask(key, self._model, replace(conversation, may_call_tools=may_call), read)
            answers[key] = answer
            if answer.reading.value:
                break
            if may_call and answer.reply.tool_calls:
                conversation, step = conversation.then(ToolUse(answer.reply, tools.REFUSAL)), step + 1
            else:
                reminder = reask_prompt(view, self._agent, self._opponent)
                conversation, attempt = asked_again(conversation, answer.reply, reminder), attempt + 1
        return answers

    def _opening(self, view: View, prompt: Callable[[View, LlmAgent, Opponent], str]) -> Conversation:
        system = system_prompt(self._agent, view.game, view, self._opponent)
        return Conversation(system, (Message("user", prompt(view, self._agent, self._opponent)),))


def read_reply(view: View, reply: Reply, *, may_call_tools: bool = False) -> Reading:
    """The move that a reply states, or why it states none."""
    if reply.refusal:
        return Reading(value=None, rule=f"is a refusal ({_excerpt(reply.refusal)})")
    if may_call_tools and reply.tool_calls:
        return CALLS_A_TOOL
    if reply.cut_off and not reply.text.strip():
        return Reading(value=None, rule="reached the token cap before any text")
    if _only_reasons(reply):
        return Reading(value=None, rule="came only as reasoning, which is never read as a move")
    if reply.finish_reason == "schema_enforcement_failed":
        return Reading(value=None, rule="was not held to the schema")
    if view.game.answer != "auto":
        return read_formatted(reply.text, view.game, cut_off=reply.cut_off)
    text = chat.without_quoted_messages(view, reply.text) if view.speeches else reply.text
    return read_move(text, labels=view.game.move_labels, round_number=view.round, cut_off=reply.cut_off)


def _only_reasons(reply: Reply) -> bool:
    return bool(reply.thinking) and not (reply.text.strip() or reply.cut_off or reply.tool_calls)


def asked_again(conversation: Conversation, reply: Reply, reminder: str) -> Conversation:
    """A conversation that goes on with the model's reply and a reminder."""
    *earlier, last = conversation.messages
    if reply.text.strip():
        return conversation.then(Message("assistant", reply.text), Message("user", reminder))
    # Anthropic refuses an empty message, and some chat templates refuse two in a row from the user.
    if isinstance(last, Message):
        return replace(conversation, messages=(*earlier, Message("user", f"{last.content}\n\n{reminder}")))
    return replace(conversation, messages=(*earlier, ToolUse(last.reply, f"{last.result}\n\n{reminder}")))


def _turn(view: View, answers: list[Answer], attempt: int) -> Turn:
    reply, spoken = answers[-1].reply, view.own_speech
    return Turn(
        reasoning=reasoning_of(reply.text, labels=view.game.move_labels) or reply.thinking,
        model=reply.model,
        reasked=attempt > 1,
        cut_off=spoken.cut_off or any(answer.reply.cut_off for answer in answers),
        refused_parameters=sorted({name for answer in answers for name in answer.refused_parameters}),
        message=spoken.message,
        declared=spoken.declared,
        blocked=spoken.blocked,
        tool_attempts=[
            each for answer in answers if view.game.tools for each in tools.attempts_in(answer.reply)
        ],
    )


def _why_unreadable(name: str, view: View, last: Answer) -> str:
    reply = last.reply
    if reply.refusal:
        came, fix = f"was a refusal ({_excerpt(reply.refusal)})", "reword the agent"
    elif _only_reasons(reply):
        came = f'had no answer, only reasoning (reasoning_content): "{_excerpt(reply.thinking or "")}"'
        fix = "turn off the server's parsing of reasoning"
    else:
        textless = "only called a tool" if reply.tool_calls else "was empty"
        came = f'was "{_excerpt(reply.text)}"' if reply.text.strip() else textless
        came += ", cut off by the token cap" * reply.cut_off
        fix = "raise max_output_tokens" if reply.cut_off else _FIXES.get(view.game.answer, _ASK_FOR_THE_FORM)
    stop = "" if came.endswith(('."', '!"', '?"')) else "."
    return (
        f"In round {view.round}, {name} stated no move in {ATTEMPTS} replies. The last {came}{stop} "
        f"Resume to ask again; if it keeps happening, {fix} or choose another model."
    )


def _excerpt(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 200 else f"{text[:200]}…"
