"""Players whose moves come from the user's own code, and the memory that they keep through a match."""

import functools
import json
import reprlib
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pd_arena.game.moves import Move, Seat, other_seat
from pd_arena.game.observation import Observation, OwnPayoffs, RoundRandom
from pd_arena.game.rules import Game, Payoffs
from pd_arena.schema import storable

MAX_MEMORY_BYTES = 2**20
NO_MEMORY = "{}"

_TRACEBACK_CHARACTERS = 6000
_MOVES: dict[str, Move] = {"C": "C", "D": "D"}
_C, _D = _MOVES.values()  # an answer is nearly always one of these very objects, and needs no reading
_new_tuple = tuple.__new__  # twice as quick as the constructor of a named tuple
_to_json = json.JSONEncoder(allow_nan=False, separators=(",", ":")).encode


class AgentFailed(Exception):
    """An own agent gave no move. The message says what it did instead."""


class AgentInterrupted(Exception):
    """An own agent raised KeyboardInterrupt, as a debugger may."""


@dataclass(slots=True)
class Memory:
    """An agent's memory as JSON, after `rounds` rounds. It is kept as text, which the agent cannot change."""

    text: str = NO_MEMORY
    rounds: int = 0
    before: str = NO_MEMORY  # a round earlier: the other seat may fail to finish this one
    changed_in: int = 0  # the latest round in which it changed

    def after(self, rounds: int) -> str:
        return self.text if self.rounds <= rounds or self.changed_in < self.rounds else self.before

    def keep(self, values: Any, name: str, number: int) -> dict[str, Any]:
        """Note the values as they are after round `number`, and give them as a resumed match would read them."""
        try:
            text = _to_json(values)
            kept: dict[str, Any] = values if text == self.text else json.loads(text)
            if kept != values:
                _require_text_keys(values)
        except (TypeError, ValueError, RecursionError) as error:
            raise AgentFailed(
                f"In round {number}, {name} left something in its memory that is not JSON ({error}). "
                "Keep only text, numbers, booleans, None, lists, and dicts with text keys."
            ) from None
        if len(text) > MAX_MEMORY_BYTES:
            raise AgentFailed(f"In round {number}, the memory of {name} passed the limit of 1 MB. Keep less.")
        if text != self.text:
            self.before, self.text, self.changed_in = self.text, text, number
        return kept


def _require_text_keys(value: Any) -> None:
    """JSON would turn them into text, and the agent would then not find its own entries."""
    if isinstance(value, dict) and (keys := [key for key in value if not isinstance(key, str)]):
        raise TypeError(f"the key {reprlib.repr(keys[0])} is not text")
    if isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            _require_text_keys(each)


@functools.lru_cache(maxsize=64)
def _scoring(
    payoffs: Payoffs, others: Payoffs
) -> tuple[OwnPayoffs, dict[str, dict[str, tuple[float, float]]], bool]:
    """The payoffs as an agent sees them, both seats' points by their moves, and whether all points are whole."""
    points = {
        own: {other: (payoffs.payoff(own, other), others.payoff(other, own)) for other in "CD"}
        for own in "CD"
    }
    whole = all(each == int(each) for each in (*payoffs.by_outcome, *others.by_outcome))
    return OwnPayoffs(**dict(payoffs)), points, whole


class FunctionPlayer:
    """Plays one seat of one match by calling a function. Its calls block, so a worker makes them in a thread."""

    def __init__(
        self,
        name: str,
        function: Callable[[Observation], Any],
        game: Game,
        seed: int,
        match_id: int,
        seat: Seat,
        memory: Memory,
    ) -> None:
        self.memory = memory
        self.reasoning: dict[int, str] = {}  # by round, until whoever saves the round takes it
        self._name, self._function, self._match_id, self._seat = name, function, match_id, seat
        self._values: dict[str, Any] = json.loads(memory.text)
        self._rng = RoundRandom(seed, seat)
        self._game = game
        self._payoffs, self._points, self._whole_points = _scoring(
            game.payoffs_of(seat), game.payoffs_of(other_seat(seat))
        )
        self._scored, self._score, self._other_score = 0, 0.0, 0.0

    def choose(self, own: str, other: str, chosen: str) -> Move:
        """The move after these rounds. If its memory is of fewer rounds, it is first taken through the others."""
        memory, past = self.memory, len(own)
        while (behind := memory.rounds) < past:
            self.choose(own[:behind], other[:behind], chosen[:behind])
            self.reasoning.clear()
        if past == self._scored + 1 and self._whole_points:
            points, other_points = self._points[own[-1]][other[-1]]
            self._score += points
            self._other_score += other_points
        else:
            self._score_anew(own, other)
        self._scored = past
        number = self._rng.round = past + 1
        fields = (
            self._match_id, self._seat, number, own, other, chosen,
            self._score, self._other_score, self._payoffs, self._values, self._rng,
        )  # fmt: skip
        try:
            answer = self._function(_new_tuple(Observation, fields))
            if answer is not _C and answer is not _D:
                answer = self._wait_for(answer)
        except KeyboardInterrupt:  # raised by the agent, in a thread: it must not end the worker's loop
            raise AgentInterrupted from None
        except BaseException as error:
            raise AgentFailed(_traceback(self._name, number, error)) from error
        move = answer if answer is _C or answer is _D else self._read(answer, number)
        if self._values or memory.text != NO_MEMORY:
            self._values = memory.keep(self._values, self._name, number)
        memory.rounds = number
        return move

    def _wait_for(self, answer: Any) -> Any:
        """A worker's player awaits here what an async function returned."""
        return answer

    def _score_anew(self, own: str, other: str) -> None:
        if len(own) == self._scored + 1:
            points, other_points = self._points[own[-1]][other[-1]]
            self._score = round(self._score + points, 9)
            self._other_score = round(self._other_score + other_points, 9)
        elif own:
            self._score, self._other_score = self._game.scores(own, other, self._seat)

    def _read(self, answer: Any, number: int) -> Move:
        is_pair = isinstance(answer, tuple | list) and len(answer) == 2
        move, reasoning = answer if is_pair else (answer, None)
        if not (isinstance(move, str) and move in _MOVES and isinstance(reasoning, str | None)):
            raise AgentFailed(
                f"In round {number}, {self._name} returned {storable(reprlib.repr(answer))}, which is no move. "
                'Return "C" or "D", or a pair such as ("C", "the reasoning").'
            )
        if reasoning:
            self.reasoning[number] = storable(reasoning)
        return _MOVES[move]


def _traceback(name: str, number: int, error: BaseException) -> str:
    """From the agent's own first frame on."""
    trace = error.__traceback__
    while trace and trace.tb_frame.f_globals.get("__name__", "").startswith(("pd_arena.", "concurrent.")):
        trace = trace.tb_next
    text = "".join(traceback.format_exception(type(error), error, trace)).rstrip()
    text = text if len(text) <= _TRACEBACK_CHARACTERS else f"…{text[-_TRACEBACK_CHARACTERS:]}"
    return storable(f"In round {number}, {name} raised {type(error).__name__}.\n\n{text}")
