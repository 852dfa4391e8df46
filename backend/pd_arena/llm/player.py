"""A player whose moves a language model states."""

import itertools
from functools import partial

from pd_arena.agents.definition import LlmAgent
from pd_arena.agents.entrant import Entrant
from pd_arena.game.players import Decision, Turn, View
from pd_arena.llm.asking import Answer, Ask, CallKey, Unreadable
from pd_arena.llm.conversation import Conversation, Message, Reading, Reply
from pd_arena.llm.prompts import reask_prompt, round_prompt, system_prompt
from pd_arena.llm.reading.moves import read_move, reasoning_of

ATTEMPTS = 3


class ModelPlayer:
    def __init__(self, entrant: Entrant, ask: Ask) -> None:
        if not isinstance(entrant.agent, LlmAgent) or entrant.model is None:
            raise ValueError(f"'{entrant.slug}' is not played by a model.")
        self._agent = entrant.agent
        self._model = entrant.model
        self._ask = ask

    async def decide(self, view: View) -> Decision:
        prompt = Message("user", round_prompt(view, self._agent))
        opening = conversation = Conversation(system_prompt(self._agent, view.game), (prompt,))
        answers: list[Answer] = []
        for attempt in itertools.count(1):
            key = CallKey(view.round, view.seat, attempt=attempt)
            answer = await self._ask(key, self._model, conversation, partial(read_reply, view))
            answers.append(answer)
            if answer.reading.value is not None:
                return Decision("C" if answer.reading.value == "C" else "D", _turn(answers))
            if attempt % ATTEMPTS:
                conversation = _asked_again(conversation, answer.reply, reask_prompt(view))
            elif all(each.replayed for each in answers[-ATTEMPTS:]):
                conversation = (
                    opening  # the turn failed in an earlier run, and resuming grants fresh attempts
                )
            else:
                break
        raise Unreadable(_why_unreadable(self._agent.name, view.round, answers[-1]))


def read_reply(view: View, reply: Reply) -> Reading:
    if reply.refusal:
        return Reading(value=None, rule=f"The model refused ({_excerpt(reply.refusal)}).")
    if not reply.text.strip():
        why = "The token cap was reached before any text came." if reply.cut_off else "The reply was empty."
        return Reading(value=None, rule=why)
    return read_move(reply.text, round_number=view.round, cut_off=reply.cut_off)


def _asked_again(conversation: Conversation, reply: Reply, reminder: str) -> Conversation:
    *earlier, last = conversation.messages
    if reply.text.strip():
        added = [last, Message("assistant", reply.text), Message("user", reminder)]
    else:  # Anthropic refuses an empty message, and some chat templates refuse two in a row from the user
        added = [Message("user", f"{last.content}\n\n{reminder}")]
    return Conversation(conversation.system, (*earlier, *added))


def _turn(answers: list[Answer]) -> Turn:
    reply = answers[-1].reply
    return Turn(
        reasoning=reasoning_of(reply.text) or reply.thinking,
        model=reply.model,
        reasked=len(answers) > 1,
        cut_off=any(answer.reply.cut_off for answer in answers),
        refused_parameters=sorted({name for answer in answers for name in answer.refused_parameters}),
    )


def _why_unreadable(name: str, round_number: int, last: Answer) -> str:
    reply = last.reply
    if reply.refusal:
        came, mend = f"was a refusal ({_excerpt(reply.refusal)})", "reword the agent"
    else:
        came = f'was "{_excerpt(reply.text)}"' if reply.text.strip() else "was empty"
        came += ", cut off by the token cap" * reply.cut_off
        mend = "raise max_output_tokens" if reply.cut_off else "reword the agent"
    return (
        f"In round {round_number}, {name} stated no move in {ATTEMPTS} replies. The last {came}. "
        f"Resume to ask again; if it keeps happening, {mend} or choose another model."
    )


def _excerpt(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 200 else f"{text[:200]}…"
