"""What is said to a model and what comes back, in no provider's format."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from operator import not_
from typing import Any, Literal, NamedTuple, Protocol

from pydantic import Field

from pd_arena.agents.definition import ModelChoice
from pd_arena.game.moves import Seat
from pd_arena.schema import Public


class ToolCall(Public):
    id: str
    name: str
    arguments: str


class Reply(Public):
    """What a model sent back, in the same form for every provider."""

    text: str = Field(description="The content as it came, with any <think> block.")
    thinking: str | None = Field(None, description="Reasoning that the provider sent apart from the content.")
    refusal: str | None = None
    tool_calls: list[ToolCall] = []
    model: str | None = Field(None, description="The model that answered, as its provider named it.")
    finish_reason: str | None = None
    cut_off: bool = False
    input_tokens: int | None = Field(None, description="Cached tokens included.")
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int | None = Field(None, description="Thinking tokens included.")
    thinking_tokens: int = 0
    cost_usd: float | None = Field(None, description="What the provider says that it charged, if it says.")
    service_tier: str | None = Field(None, description="The tier that answered, if the provider says.")
    raw: dict[str, Any] = Field(
        {}, description="The provider's whole answer, with the probabilities of its first tokens only."
    )


class Reading(Public):
    """How a reply was read."""

    value: str | None = Field(description="What the reply states, such as C or D; null if it states nothing.")
    rule: str = Field(description="The rule that found it, or why none did.")
    quote: str | None = Field(None, description="The words that state it.")
    reader: int | None = Field(None, exclude_if=not_, description="The version of the reader, if recorded.")


CALLS_A_TOOL = Reading(value=None, rule="calls a tool")  # no reader looks at such a reply


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["user", "assistant"]
    content: str


@dataclass(frozen=True, slots=True)
class ToolUse:
    """A reply that called tools, and what each call returned."""

    reply: Reply
    result: str


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    arguments: dict[str, str]  # the description of each; all are text

    @property
    def schema(self) -> dict[str, Any]:
        described = {name: {"type": "string", "description": about} for name, about in self.arguments.items()}
        return {"type": "object", "properties": described, "required": list(described)}


@dataclass(frozen=True, slots=True)
class Conversation:
    """What a model is sent, in the same form for every provider."""

    system: str
    messages: tuple[Message | ToolUse, ...]
    tools: tuple[Tool, ...] = ()
    may_call_tools: bool = True  # once they have been used they must stay listed, even when closed
    schema: dict[str, Any] | None = None  # of JSON, which the provider is to hold the reply to

    @property
    def length(self) -> int:
        """The characters of its texts."""
        return len(self.system) + sum(
            len(each.content) for each in self.messages if isinstance(each, Message)
        )

    def then(self, *messages: Message | ToolUse) -> "Conversation":
        return replace(self, messages=(*self.messages, *messages))

    def without_system(self) -> "Conversation":
        """The same, with the system text at the start of the first message."""
        first, *rest = self.messages
        if not (self.system and isinstance(first, Message)):
            return self
        return replace(
            self, system="", messages=(Message(first.role, f"{self.system}\n\n{first.content}"), *rest)
        )


class CallKey(NamedTuple):
    """One question within a match. It is paid for once: asking again returns the recorded answer."""

    round: int
    seat: Seat
    phase: Literal["move", "chat", "question", "test_chat"] = "move"
    step: int = 0
    attempt: int = 1


@dataclass(frozen=True, slots=True)
class Answer:
    """A reply, and what was read from it."""

    reply: Reply
    reading: Reading
    refused_parameters: tuple[str, ...] = ()
    replayed: bool = False  # taken from the call log, not from the model


class Ask(Protocol):
    """How a player reaches its model. `calls.caller` supplies it, with limits, retries and the call log."""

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
