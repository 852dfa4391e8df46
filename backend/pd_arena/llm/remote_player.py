"""What a remote agent is sent in each round, and how its answer is read."""

import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pd_arena.game.moves import Move
from pd_arena.game.own_players import AgentFailed, Memory
from pd_arena.game.players import Decision, Turn, View
from pd_arena.llm.conversation import Answer, CallKey, Reading, Reply
from pd_arena.llm.providers.base import Json, as_object
from pd_arena.llm.providers.errors import ErrorBody
from pd_arena.schema import storable

Post = Callable[[CallKey, Json, Callable[[Reply], Reading]], Awaitable[Answer]]


class ViewPlayer:
    """Plays one seat of one match by sending each round's view as JSON."""

    def __init__(self, name: str, match_id: int, memory: Memory, post: Post) -> None:
        self.memory = memory
        self._name, self._match_id, self._post = name, match_id, post

    async def decide(self, view: View) -> Decision:
        """The move in a round. If its memory is of fewer rounds, it is first taken through the others."""
        while (past := self.memory.rounds) < len(view.own):
            await self.decide(
                replace(view, own=view.own[:past], other=view.other[:past], chosen=view.chosen[:past])
            )
        score, other_score = view.game.scores(view.own, view.other, view.seat)
        body = {
            "match": self._match_id,
            "seat": view.seat,
            "round": view.round,
            "own": view.own,
            "other": view.other,
            "chosen": view.chosen,
            "score": score,
            "other_score": other_score,
            "payoffs": dict(view.game.payoffs_of(view.seat)),
            "memory": json.loads(self.memory.text),
        }
        answer = await self._ask(CallKey(view.round, view.seat), body)
        if answer.reading.value is None:
            raise AgentFailed(
                f"In round {view.round}, the answer of {self._name} {answer.reading.rule}. It should be like "
                f'{{"move": "C", "reasoning": "...", "memory": {{}}}}.{ErrorBody(answer.reply.text).quoted}'
            )
        said = _parse(answer.reply.text)
        if said.get("memory") is not None:
            self.memory.keep(said["memory"], self._name, view.round)
        self.memory.rounds = view.round
        move: Move = "C" if answer.reading.value == "C" else "D"
        return Decision(move, Turn(reasoning=storable(said["reasoning"])) if said.get("reasoning") else None)

    async def _ask(self, key: CallKey, body: Json) -> Answer:
        while True:
            answer = await self._post(key, body, _read)
            if answer.reading.value or not answer.replayed:
                return answer
            key = key._replace(attempt=key.attempt + 1)  # that one failed the match, and it has been resumed


def _parse(text: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        return as_object(json.loads(text.removeprefix("\ufeff")))
    return {}


def _read(reply: Reply) -> Reading:
    said = _parse(reply.text)
    if said.get("move") not in ("C", "D"):
        return Reading(value=None, rule='has no "move" that is "C" or "D"')
    if not isinstance(said.get("reasoning"), str | None):
        return Reading(value=None, rule='has a "reasoning" that is not text')
    try:
        if not isinstance(memory := said.get("memory"), dict | None):
            raise AgentFailed
        Memory().keep(memory, "", 0)
    except AgentFailed:
        return Reading(value=None, rule='has a "memory" that is not a JSON object of at most 1 MB')
    return Reading(value=said["move"], rule='the field "move"')
