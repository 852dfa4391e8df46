"""One agent's keys and values as people write them, turned into the fields of its definition."""

import re
from collections.abc import Collection
from typing import Any

from pd_arena.agents.definition import CUSTOM_FORMS, RULE_FIELDS, LlmAgent, PolicyAgent
from pd_arena.agents.model_choice import ModelChoice
from pd_arena.agents.yaml_reader import YamlMapping, quoted, repeated_key
from pd_arena.errors import Invalid
from pd_arena.schema import suggest

_LLM_KEYS = {*ModelChoice.model_fields, "provider"}

# CrewAI's own keys that are spelled so like one of ours that they would pass for slips.
_CREWAI_LOOKALIKES = {"max_tokens", "max_completion_tokens", "reasoning", "mode", "model_kwargs"}
# Slips that spelling does not reveal. Ignoring one would play another model or temperature than was meant.
_MEANT = {"model": "llm", "model_name": "llm", "lmm": "llm", "temp": "temperature", "background": "backstory"}
_CONNECTION = re.compile("url|key|api_base|endpoint|host|header|secret|token$")


def read_fields(entry: YamlMapping) -> tuple[type[LlmAgent | PolicyAgent], dict[str, Any], list[str]]:
    """The kind of agent, its fields, and warnings about what was ignored."""
    warnings: list[str] = []
    given = {key.strip().lower(): value for key, value in entry.items() if value not in (None, "")}
    kind = _tidy("kind", given.get("kind", "policy" if given.keys() & {"policy", *CUSTOM_FORMS} else "llm"))
    if kind not in ("llm", "policy"):
        raise Invalid("'kind' should be 'llm' or 'policy'; correct it or leave it out.")
    if stray := [key for key in (("role", "backstory") if kind == "policy" else RULE_FIELDS) if key in given]:
        this, other = ("a policy", "a persona") if kind == "policy" else ("a persona", "a policy")
        raise Invalid(f"'{stray[0]}' belongs to {other}, and this agent is {this}; remove it.")
    model = PolicyAgent if kind == "policy" else LlmAgent
    # With neither a role nor a rule, the misspelt key may be either kind's.
    known = model.model_fields.keys() | (() if "role" in given else RULE_FIELDS)
    fields = _known_fields(entry, known, warnings)
    if isinstance(fields.get("llm"), YamlMapping):
        fields["llm"] = _model_choice(fields, warnings)
    return model, fields, warnings


def _model_choice(fields: dict[str, Any], warnings: list[str]) -> dict[str, Any] | None:
    choice = _known_fields(fields["llm"], _LLM_KEYS, warnings)
    if "temperature" in choice:
        temperature = choice.pop("temperature")
        if fields.get("temperature", temperature) != temperature:
            warnings.append("'temperature' is given both for the agent and under 'llm'; the latter is used.")
        fields["temperature"] = temperature
    provider, model = choice.pop("provider", None), choice.get("model")
    if provider and isinstance(model, str) and not model.startswith(f"{provider}/"):
        choice["model"] = f"{provider}/{model}"
    return choice if choice or provider else None


def _known_fields(mapping: YamlMapping, known: Collection[str], warnings: list[str]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    seen: dict[str, int] = {}
    for written, value in mapping.items():
        key, line = written.strip().lower(), mapping.lines[written]
        if key in seen:
            if written in mapping.merged:
                continue
            raise repeated_key(written, seen[key], line)
        seen[key] = line
        if key in known:
            if value not in (None, ""):
                fields[key] = _tidy(key, value)
        elif written not in mapping.anchored:
            warnings.append(_ignore(key, line, known))
    return fields


def _ignore(key: str, line: int, known: Collection[str]) -> str:
    """The warning for a key that we do not use, unless it is a slip. Its value is never shown."""
    # Without a space after the colon, YAML takes the value for part of the key.
    key, joined = re.split("[:=]", key)[0], re.search("[:=]", key)
    where = f"{quoted(key)} on line {line}"
    if joined:
        raise Invalid(f"{where} needs a colon and a space before its value; write 'key: value'.")
    if key in _LLM_KEYS - {"model"} and "llm" in known:
        raise Invalid(f"{where} is a setting of the model; move it under 'llm', beside 'model'.")
    meant = f" Did you mean '{_MEANT[key]}'?" if _MEANT.get(key) in known else suggest(key, known)
    if meant and key not in _CREWAI_LOOKALIKES:
        raise Invalid(f"{where} is not a known key.{meant}")
    if key in ("max_tokens", "max_completion_tokens"):
        return f"{where} was ignored; to cap replies, set 'max_output_tokens' under 'llm'."
    if _CONNECTION.search(key):
        return f"{where} was ignored: addresses and keys come only from the server's settings."
    return f"{where} is not used by PD Arena and was ignored."


def _tidy(key: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if key in ("temperature", "alpha"):
        return value.strip().replace(",", ".")
    if key == "persona_type":
        return re.sub(r"[\s-]+", "_", value.strip().lower())
    if key in ("kind", "provider", "reasoning_effort"):
        return value.strip().lower()
    return value
