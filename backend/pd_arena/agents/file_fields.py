"""One agent's keys and values as people write them, turned into the fields of its definition."""

import re
from collections.abc import Collection
from typing import Any

from pd_arena.agents.definition import CUSTOM_FORMS, RULE_FIELDS, LlmAgent, PolicyAgent
from pd_arena.agents.file_models import SETTINGS, ModelLine, ModelReader, own_keys, setting_of
from pd_arena.agents.yaml_reader import YamlMapping, quoted
from pd_arena.errors import Invalid
from pd_arena.schema import suggest

# CrewAI's own keys that are spelled so like one of ours that they would pass for slips.
_CREWAI_LOOKALIKES = {"max_tokens", "max_completion_tokens", "reasoning", "mode", "model_kwargs", "args"}
_MEANT = {"background": "backstory"}  # a slip that spelling does not reveal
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
    entries, fields = own_keys(entry), {}
    anchored = {key.strip().lower() for key in entry.anchored}
    for key, line, value in entries:
        if model is LlmAgent and setting_of(key):
            continue
        if key not in known:
            warnings += [] if key in anchored else [_ignore(key, line, known)]
        elif key == "vars" and isinstance(value, YamlMapping):
            fields[key] = next(each for name, each in entry.typed.items() if name.strip().lower() == key)
        elif value not in (None, ""):
            fields[key] = _tidy(key, value)
    if model is LlmAgent:
        # An anchored entry under a name that is not ours only lends its value.
        reader = ModelReader(
            [each for each in entries if each.key in known or each.key not in anchored], warnings
        )
        warnings += [_ignore(key, line, SETTINGS) for key, line, _ in reader.unused]
        fields |= reader.fields()
    return model, fields, warnings


def model_line(entry: YamlMapping, agent: str) -> ModelLine | None:
    """Where a persona's entry names its model, if it does."""
    return ModelReader(own_keys(entry), []).line(agent)


def _ignore(key: str, line: int, known: Collection[str]) -> str:
    """The warning for a key that we do not use, unless it is a slip. Its value is never shown."""
    # Without a space after the colon, YAML takes the value for part of the key.
    key, joined = re.split("[:=]", key)[0], re.search("[:=]", key)
    where = f"{quoted(key)} on line {line}"
    if joined:
        raise Invalid(f"{where} needs a colon and a space before its value; write 'key: value'.")
    meant = f" Did you mean '{_MEANT[key]}'?" if _MEANT.get(key) in known else suggest(key, known)
    if meant and key not in _CREWAI_LOOKALIKES and not key.startswith(("llm_", "model_")):
        raise Invalid(f"{where} is not a known key.{meant}")
    if key in ("max_tokens", "max_completion_tokens"):
        return f"{where} was ignored; to cap replies, set 'max_output_tokens' under 'llm'."
    if _CONNECTION.search(key):
        return f"{where} was ignored: addresses and keys come only from the server's settings."
    return f"{where} is not used by PD Arena and was ignored."


def _tidy(key: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if key == "alpha":
        return value.strip().replace(",", ".")
    if key == "persona_type":
        return re.sub(r"[\s-]+", "_", value.strip().lower())
    if key == "kind":
        return value.strip().lower()
    return value
