"""Noticing that a server cut a prompt to fit its context. Ollama drops the prompt's start, and answers 200."""

from dataclasses import dataclass
from typing import Any

from pd_arena.llm.conversation import Reply

# Shorter prompts fit any context that is in use, and their counts vary too much to compare.
LONG_CHARACTERS = 3000
_LONG_TOKENS = 750
_FALL = 0.9
_HISTORY_LINE = 40
_MOST_CHARACTERS_A_TOKEN = 6.5


@dataclass(frozen=True, slots=True)
class PromptSize:
    """A prompt's length as we sent it, and as its server counted it."""

    characters: int
    tokens: int  # as the server counted them
    counted_by: tuple[Any, Any]  # the model and, on OpenRouter, its host


def characters_in(body: dict[str, Any]) -> int:
    """The length of the text in a request of either wire format."""
    return _characters([body.get("system"), body.get("messages")])


def prompt_size(body: dict[str, Any], reply: Reply) -> PromptSize | None:
    if not reply.input_tokens:
        return None
    # More cached tokens than input tokens: this server leaves them out of its count.
    left_out = reply.cached_tokens if reply.cached_tokens > reply.input_tokens else 0
    return PromptSize(
        characters_in(body), reply.input_tokens + left_out, (reply.model, reply.raw.get("provider"))
    )


def was_cut(provider: str, size: PromptSize, cached_tokens: int, earlier: PromptSize | None) -> bool:
    """Whether the server read less than was sent. `earlier` is the seat's longest prompt that was read whole."""
    if size.characters < LONG_CHARACTERS:
        return False
    # Cached tokens may explain a fall. Not if they are nearly all: then a cut prompt was sent a second time.
    most = size.tokens + (cached_tokens if cached_tokens < _FALL * size.tokens else 0)
    if earlier and earlier.counted_by == size.counted_by and size.characters >= earlier.characters:
        if earlier.tokens >= _LONG_TOKENS and most < _FALL * earlier.tokens:
            return True
        stuck = size.tokens == earlier.tokens and size.characters >= earlier.characters + _HISTORY_LINE
        if provider == "ollama" and stuck and _is_a_context_length(size.tokens):
            return True
    # A first prompt has nothing to be compared with, but no tokeniser packs this many characters into a token.
    return provider == "ollama" and most >= _LONG_TOKENS and size.characters > _MOST_CHARACTERS_A_TOKEN * most


def why_cut(provider: str, model: str, size: PromptSize) -> str:
    """The message for a prompt that its server read only in part."""
    setting = (
        "OLLAMA_CONTEXT_LENGTH where Ollama runs" if provider == "ollama" else "the server's context length"
    )
    return (
        f"The prompt is longer than the context length of '{model}': {provider} read only {size.tokens:,} tokens "
        f"of {size.characters:,} characters, so the persona and the payoffs may be gone. No move was made from "
        f"that reply. Raise {setting} and resume, or play again with a shorter memory."
    )


def _is_a_context_length(tokens: int) -> bool:
    return any(abs(tokens - 2**power) <= 8 for power in range(10, 21))


def _characters(content: Any) -> int:
    if isinstance(content, dict):
        return _characters(content.get("content") or content.get("text"))
    if isinstance(content, list):
        return sum(map(_characters, content))
    return len(content) if isinstance(content, str) else 0
