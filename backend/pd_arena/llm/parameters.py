"""The parameters that a call carries, given what its model has refused so far.

Models differ in what they accept and change faster than any table, so most of this is learned from their 400s.
"""

import re
from dataclasses import dataclass, field

from pd_arena.agents.definition import ModelChoice
from pd_arena.llm.conversation import Reply
from pd_arena.llm.endpoints import name_parts
from pd_arena.llm.providers.errors import ErrorBody

PLAIN_CAP = 512
THINKING_CAP = 4096

# Some Claude models turn thinking off only under the second name.
THINKING_OFF = ("none", "between_tools")
THINKING_ON = ("minimal", "low", "medium", "high", "xhigh", "max")

_NAMES_THINKING = re.compile(r"reasoning|\bthink|effort|output_config")
_NAMES_SYSTEM = re.compile(
    r"(system|developer)[ _](role|message|instruction|prompt)s?\W.{0,20}\b(not |un)(support|enabled|allowed)"
    r"|not support\w* (the |a )?\W?(role\W+)?system\b|roles must alternate|only user and assistant roles"
)
_NAMES_SCHEMA = re.compile(r"response_format|output_config\.format|schema|structured output")
_NAMES_OPTION = {
    "logprobs": re.compile(r"log[ _]?prob"),
    "service_tier": re.compile(r"service[ _]tier|\bflex\b"),
    "top_p": re.compile(r"top[ _]?p\b"),
}
_MUST_THINK = re.compile(r"\bnone\b|disabled|supported values|mandatory|thinking mode|always")
_UNKNOWN_NAME = re.compile(
    r"unsupported|not support|unrecogni[sz]ed|unknown|unexpected|not permitted|not allowed"
)
_LISTS_VALUES = re.compile(r"(?:supported values|one of|must be|should be|valid levels)(.*)", re.DOTALL)
# Two refusals name no parameter: Gemini's of an effort, and OpenRouter's when no host takes all of them.
_INVALID_ARGUMENT = re.compile(r"contains an invalid argument")
_NO_HOST = re.compile(r"no endpoints found.*\bparameters")

_NEVER_THINKS = re.compile(r"(ft:|openai/)?(gpt-4|gpt-3\.5|chatgpt-4o)")
_GEMINI_3_ON = re.compile(r"(?:^|/)gemini-(?:[3-9]|\d\d)(?![a-z\d])")

_CLAUDE_5_ON = re.compile(r"(?:^|/)claude-[a-z]+-[5-9](?!\d)")
_GPT_5_4_ON = re.compile(r"gpt-(?:5\.(?:[4-9]|\d\d)|[6-9])")
_RESPONSES_ONLY = re.compile(r"(?:gpt-[5-9]|o\d)[\w.-]*-pro(?![a-z])")


def output_cap(choice: ModelChoice, *, thinks: bool = False) -> int:
    """The most tokens that a reply may use. Thinking counts against it."""
    thinks = thinks or choice.reasoning_effort not in (None, "none") or always_thinks(choice.model)
    return choice.max_output_tokens or (THINKING_CAP if thinks else PLAIN_CAP)


@dataclass(frozen=True, slots=True)
class Parameters:
    """What to send. None leaves a parameter out."""

    cap_name: str
    cap: int
    temperature: float | None
    effort: str | None
    refused: tuple[str, ...]
    suspects: frozenset[str] = (
        frozenset()
    )  # efforts, or "temperature", held back after a refusal that named nothing
    options: tuple[tuple[str, object], ...] = ()  # of top_p, service_tier and logprobs, those that are sent


@dataclass
class Quirks:
    """What one model has shown of itself in one kind of request, such as with tools or with a schema.

    Every lesson takes something away for good, so retries end. A guess is withdrawn if it does not help.
    """

    provider: str
    model: str
    renamed_cap: bool = False
    must_think: bool = False  # it refused to turn thinking off
    seen_thinking: bool = False  # it thought although asked not to
    efforts: set[str] = field(default_factory=set)  # those that it lacks
    temperatures: set[tuple[str, bool]] = field(default_factory=set)
    refuses_system: bool = False
    suspects: dict[ModelChoice, frozenset[str]] = field(default_factory=dict)
    answered: set[ModelChoice] = field(default_factory=set)
    options: set[tuple[str, str]] = field(default_factory=set)  # those that it refuses, each at an effort

    def __post_init__(self) -> None:
        if self.provider == "anthropic":
            self.efforts.add("minimal")
        if always_thinks(self.model):
            self.efforts.add("none")
            self.must_think = True

    def parameters(self, choice: ModelChoice) -> Parameters:
        refused, suspects = [], self.suspects.get(choice, frozenset())
        temperature = choice.temperature
        if temperature is not None and (
            "temperature" in suspects or _temperature_case(choice) in self.temperatures
        ):
            temperature = None
            refused.append("temperature")
        # If every effort is suspect, the guess is that the parameter is unknown, and not that it must think.
        must_think = self.must_think or ("none" in suspects and not suspects.issuperset(THINKING_ON))
        lacking = self.efforts | suspects
        effort = next((each for each in self._by_nearness(choice, must_think) if each not in lacking), None)
        thinks = must_think or self.seen_thinking
        sent = "none" if effort in THINKING_OFF else effort
        if sent != (choice.reasoning_effort or "none") and (choice.reasoning_effort or thinks):
            refused.append("reasoning_effort")
        if self.refuses_system:
            refused.append("system")
        asked = {name: value for name in _NAMES_OPTION if (value := getattr(choice, name)) is not None}
        options = {
            name: value
            for name, value in asked.items()
            if (name, choice.reasoning_effort or "none") not in self.options
            and (name != "logprobs" or gives_logprobs(choice))
        }
        refused += [name for name in asked if name not in options and asked[name] is not False]
        cap_name, cap = self._cap_name(self.renamed_cap), output_cap(choice, thinks=thinks)
        return Parameters(
            cap_name, cap, temperature, effort, tuple(refused), suspects, tuple(options.items())
        )

    def learn_from_refusal(self, choice: ModelChoice, sent: Parameters, complaint: ErrorBody) -> str | None:
        """Remember and return the parameter that a refusal is about, if there is a way on without it."""
        # A model's own name may hold a word such as "thinking".
        message = re.sub(rf"(?<!\w){re.escape(self.model)}(?!\w)", "", complaint.message).lower()
        if "system" not in sent.refused and _NAMES_SYSTEM.search(message):
            self.refuses_system = True
            return "system"
        for words in (complaint.parameter.lower(), message):
            if _NAMES_SCHEMA.search(words):
                return None  # a move made without the schema would be another treatment's
            # Of a temperature and a top_p that exclude each other, top_p stays: it is never a default.
            excludes = sent.temperature is not None and "temperature" in words
            for name, _ in sent.options:
                if _NAMES_OPTION[name].search(words) and not (name == "top_p" and excludes):
                    self.options.add((name, choice.reasoning_effort or "none"))
                    return name
            if sent.temperature is not None and "temperature" in words:
                self.temperatures.add(_temperature_case(choice))
                return "temperature"
            if sent.effort is not None and _NAMES_THINKING.search(words):
                self._learn_of_effort(sent.effort, message)
                return "reasoning_effort"
            renamable = self.provider != "anthropic" and sent.cap_name == self._cap_name(renamed=False)
            if renamable and sent.cap_name in words and _UNKNOWN_NAME.search(message):
                self.renamed_cap = True  # never dropped: the budget rests on the cap
                return sent.cap_name
        return self._guess(choice, sent, message)

    def learn_from_reply(self, choice: ModelChoice, reply: Reply) -> None:
        self.answered.add(choice)
        if choice.reasoning_effort in (None, "none"):
            self.seen_thinking |= bool(reply.thinking or reply.thinking_tokens or _thinks_aloud(reply.text))

    def _by_nearness(self, choice: ModelChoice, must_think: bool) -> tuple[str, ...]:
        """The chosen effort, then those that can stand in for it. Of two as near, the cheaper is first."""
        if choice.reasoning_effort is None and never_thinks(self.model):
            return ()
        off = THINKING_OFF if self.provider == "anthropic" else THINKING_OFF[:1]
        if choice.reasoning_effort in (None, "none"):
            return off + THINKING_ON * must_think
        chosen = THINKING_ON.index(choice.reasoning_effort)
        return (*sorted(THINKING_ON, key=lambda each: abs(THINKING_ON.index(each) - chosen)), *off)

    def _learn_of_effort(self, refused: str, message: str) -> None:
        """A model that cannot think refuses the parameter. One that can refuses only some of its values."""
        self.efforts.add(refused)
        listing = _LISTS_VALUES.search(message)
        if listed := set(THINKING_ON).intersection(re.findall(r"\w+", listing[1] if listing else "")):
            self.efforts |= set(THINKING_ON) - listed
        if refused not in THINKING_OFF:
            if (
                not listed
                and _UNKNOWN_NAME.search(message)
                and not re.search(rf"\b({refused}|value)\b", message)
            ):
                self.efforts.update(THINKING_ON)
                self.must_think = False
        elif self.provider == "anthropic":
            self.must_think |= self.efforts.issuperset(THINKING_OFF)
        else:
            self.must_think |= bool(listed or _MUST_THINK.search(message))

    def _guess(self, choice: ModelChoice, sent: Parameters, message: str) -> str | None:
        """Hold back the next suspect of a refusal that names nothing, unless such a call has been answered."""
        if choice in self.answered and sent.suspects == self.suspects.get(choice, frozenset()):
            return None
        every_effort = frozenset((*THINKING_OFF, *THINKING_ON))
        name, suspects = "reasoning_effort", None
        if _INVALID_ARGUMENT.search(message) and sent.effort is not None and len(sent.suspects) < 2:
            suspects = sent.suspects | {sent.effort}
        elif _NO_HOST.search(message) and sent.effort is not None:
            suspects = sent.suspects | every_effort
        elif _NO_HOST.search(message) and sent.temperature is not None:
            name, suspects = "temperature", frozenset({"temperature"})
        if choice in self.answered:
            return name  # it was prepared before the guess that worked
        self.suspects[choice] = suspects or frozenset()
        return name if suspects else None

    def _cap_name(self, renamed: bool) -> str:
        return "max_completion_tokens" if (self.provider == "openai") != renamed else "max_tokens"


def _temperature_case(choice: ModelChoice) -> tuple[str, bool]:
    """A model may refuse a temperature only while it thinks, or only above 1, as Anthropic's do."""
    return choice.reasoning_effort or "none", (choice.temperature or 0) > 1


def _thinks_aloud(text: str) -> bool:
    return re.match(r"\s*<think>\s*+(?!</think>)", text) is not None


def never_thinks(model: str) -> bool:
    return _NEVER_THINKS.match(model) is not None


def always_thinks(model: str) -> bool:
    return _GEMINI_3_ON.search(model) is not None


def gives_logprobs(choice: ModelChoice) -> bool:
    """Whether token probabilities are asked for, of a model that may have them."""
    provider, model = name_parts(choice.model)
    return bool(choice.logprobs) and provider != "anthropic" and not always_thinks(model)


def why_uncallable(choice: ModelChoice, *, tools: bool) -> str | None:
    """Why no call with these settings can succeed, and what to change."""
    provider, model = name_parts(choice.model)
    if provider != "openai":
        return None
    if _RESPONSES_ONLY.match(model):
        return (
            f"OpenAI serves '{model}' only by its Responses API, which PD Arena lacks. Choose another model."
        )
    if tools and choice.reasoning_effort not in (None, "none") and _GPT_5_4_ON.match(model):
        return (
            f"OpenAI refuses tools to '{model}' while it thinks. "
            "Set its reasoning effort to none, or turn tools off."
        )
    return None


def ignored_temperature(choice: ModelChoice) -> str | None:
    """A warning for a model that accepts a temperature and may not use it. Nothing in its replies shows that."""
    if choice.temperature is None or not always_thinks(choice.model):
        return None
    return (
        f"{choice.model} may ignore the temperature without saying so, as newer Gemini models do. "
        "Do not report that it played at the temperature that was set, or that temperature has no effect."
    )


def refused_temperature(choice: ModelChoice) -> str | None:
    """A warning for a model that is going to refuse a temperature."""
    provider, model = name_parts(choice.model)
    if _CLAUDE_5_ON.search(model):
        when = ""
    elif provider == "openai" and choice.reasoning_effort not in (None, "none") and not never_thinks(model):
        when = " while it thinks"
    else:
        return None
    return f"{choice.model} takes no temperature{when}, so it will play at its own default whatever is set."
