"""The parameters that a call carries, given what its model has refused so far.

Models differ in what they accept and change faster than any table, so this is learned from their 400s.
"""

import re
from dataclasses import dataclass, field

from pd_arena.agents.model_choice import ModelChoice
from pd_arena.llm.conversation import Reply
from pd_arena.llm.failures import Complaint

PLAIN_CAP = 512
THINKING_CAP = 4096

# Some Claude models turn thinking off only under the second name.
THINKING_OFF = ("none", "between_tools")

_NEVER_THINKS = re.compile(r"(ft:|openai/)?(gpt-4|gpt-3\.5|chatgpt-4o)")
_NAMES_THINKING = re.compile(r"reasoning|thinking|effort|output_config")
_MUST_THINK = re.compile(r"\bnone\b|disabled|supported values|mandatory|thinking mode|always")
_UNKNOWN_NAME = re.compile(r"unsupported|not supported|unrecogni[sz]ed|unknown|unexpected|not permitted")


def output_cap(choice: ModelChoice, *, thinks: bool = False) -> int:
    """The most tokens that a reply may use. Thinking counts against it."""
    thinks = thinks or choice.reasoning_effort not in (None, "none")
    return choice.max_output_tokens or (THINKING_CAP if thinks else PLAIN_CAP)


@dataclass(frozen=True, slots=True)
class Parameters:
    """What to send. None leaves a parameter out."""

    cap_name: str
    cap: int
    temperature: float | None
    effort: str | None
    refused: tuple[str, ...]


@dataclass
class Quirks:
    """What one model has shown of itself. Every lesson takes something away for good, so retries end."""

    provider: str
    model: str
    renamed_cap: bool = False
    must_think: bool = False  # it refused to turn thinking off
    seen_thinking: bool = False  # it thought although asked not to
    efforts: set[str] = field(default_factory=set)
    temperatures: set[tuple[str, bool]] = field(default_factory=set)

    def parameters(self, choice: ModelChoice) -> Parameters:
        refused = []
        temperature = choice.temperature
        if temperature is not None and _temperature_case(choice) in self.temperatures:
            temperature = None
            refused.append("temperature")
        effort = next((each for each in self._spellings(choice) if each not in self.efforts), None)
        thinks = self.must_think or self.seen_thinking
        if effort is None and (choice.reasoning_effort or thinks):
            refused.append("reasoning_effort")
        cap = output_cap(choice, thinks=thinks)
        return Parameters(self._cap_name(self.renamed_cap), cap, temperature, effort, tuple(refused))

    def learn_from_refusal(self, choice: ModelChoice, sent: Parameters, complaint: Complaint) -> str | None:
        """Remember and return the parameter that a 400 is about, if there is a way on without it."""
        # A model's own name may hold a word such as "thinking".
        message = re.sub(rf"(?<!\w){re.escape(self.model)}(?!\w)", "", complaint.message).lower()
        for words in (complaint.parameter.lower(), message):
            if sent.temperature is not None and "temperature" in words:
                self.temperatures.add(_temperature_case(choice))
                return "temperature"
            if sent.effort is not None and _NAMES_THINKING.search(words):
                self.efforts.add(sent.effort)
                self.must_think |= self._shows_it_must_think(sent.effort, message)
                return "reasoning_effort"
            renamable = self.provider != "anthropic" and sent.cap_name == self._cap_name(renamed=False)
            if renamable and sent.cap_name in words and _UNKNOWN_NAME.search(message):
                self.renamed_cap = True  # never dropped: the budget rests on the cap
                return sent.cap_name
        return None

    def learn_from_reply(self, choice: ModelChoice, reply: Reply) -> None:
        if choice.reasoning_effort in (None, "none"):
            self.seen_thinking |= bool(reply.thinking or reply.thinking_tokens or _thinks_aloud(reply.text))

    def _spellings(self, choice: ModelChoice) -> tuple[str, ...]:
        """The ways to ask for the chosen effort, in the order in which they are tried."""
        if choice.reasoning_effort is None and _NEVER_THINKS.match(self.model):
            return ()
        effort = choice.reasoning_effort or "none"
        return THINKING_OFF if effort == "none" and self.provider == "anthropic" else (effort,)

    def _shows_it_must_think(self, refused_effort: str, message: str) -> bool:
        """A model that cannot think refuses the parameter. One that must think refuses its value."""
        if self.provider == "anthropic":
            return self.efforts.issuperset(THINKING_OFF)
        return refused_effort == "none" and bool(_MUST_THINK.search(message))

    def _cap_name(self, renamed: bool) -> str:
        return "max_completion_tokens" if (self.provider == "openai") != renamed else "max_tokens"


def _temperature_case(choice: ModelChoice) -> tuple[str, bool]:
    """A model may refuse a temperature only while it thinks, or only above 1, as Anthropic's do."""
    return choice.reasoning_effort or "none", (choice.temperature or 0) > 1


def _thinks_aloud(text: str) -> bool:
    return re.match(r"\s*<think>\s*+(?!</think>)", text) is not None
