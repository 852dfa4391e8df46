"""How a model player reaches its model. The runtime supplies `Ask`, with limits, retries and the call log."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from pd_arena.agents.model_choice import ModelChoice
from pd_arena.game.moves import Seat
from pd_arena.llm.conversation import Conversation, Reading, Reply


class CallKey(NamedTuple):
    """One question within a match. It is paid for once: asking again returns the recorded answer."""

    round: int
    seat: Seat
    phase: Literal["move", "chat", "question"] = "move"
    step: int = 0
    attempt: int = 1


@dataclass(frozen=True, slots=True)
class Answer:
    reply: Reply
    reading: Reading
    refused_parameters: tuple[str, ...] = ()
    replayed: bool = False  # taken from the call log, not from the model


class Ask(Protocol):
    async def __call__(
        self,
        key: CallKey,
        model: ModelChoice,
        conversation: Conversation,
        read: Callable[[Reply], Reading],
        /,
    ) -> Answer: ...


class Unreadable(Exception):
    """A turn whose replies stated no move. The message says what came instead."""
