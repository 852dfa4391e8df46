"""Agent files in and out: the flat form, and CrewAI's mapping of names to agents."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml

from pd_arena.agents.custom_policies import state_lines
from pd_arena.agents.definition import CUSTOM, CUSTOM_FORMS, LlmAgent, PolicyAgent
from pd_arena.agents.file_fields import model_line, read_fields
from pd_arena.agents.file_models import ModelLine, setting_of
from pd_arena.agents.yaml_reader import YamlMapping, load_yaml_documents, quoted
from pd_arena.errors import Invalid
from pd_arena.schema import parse, storable, suggest

_PERSONA_KEYS = {"role", "goal", "backstory"}
_POLICY_KEYS = {"policy", *CUSTOM_FORMS}
_AGENT_KEYS = _PERSONA_KEYS | _POLICY_KEYS
# An anchored entry that has `vars` is a whole agent, unless its name says that it is there to be shared.
_SHARED = re.compile("defaults?|base|common|shared|template", re.IGNORECASE)
_NO_AGENT = (
    "The file holds no agent. Give 'role', 'goal' and 'backstory' (or 'policy') as lines of 'key: value', "
    "either at the top or indented under each agent's name."
)


@dataclass(frozen=True, slots=True)
class AgentFile:
    """The agents that were read from one file, with what there is to warn of."""

    agents: list[LlmAgent | PolicyAgent]
    warnings: list[str]
    models: list[ModelLine] = field(default_factory=list, compare=False)


def read_agents(data: bytes, filename: str | None = None) -> AgentFile:
    """Every agent in a file, or an error for the first that is wrong."""
    warnings: list[str] = []
    entries = [entry for document in load_yaml_documents(data) for entry in _entries(document, warnings)]
    if not entries:
        raise Invalid(_NO_AGENT)
    stem = _stem(filename) if filename and len(entries) == 1 else None
    agents, models = [], []
    for key, entry in entries:
        _refuse_agent_within(entry)
        where = ""
        if key or len(entries) > 1:
            where = f"Agent {quoted(key)}: " if key else f"The agent on line {entry.line}: "
        try:
            model, fields, notes = read_fields(entry)
            if "name" not in fields:
                fields["name"] = _name_from(key, stem, fields.get("role"), fields.get("policy"))
            agents.append(parse(model, fields))
        except Invalid as error:
            raise Invalid(f"{where}{error}") from None
        warnings += [where + note for note in notes]
        if "llm" in fields and (line := model_line(entry, key or agents[-1].name)):
            models.append(line)
    return AgentFile(agents, warnings, models)


def _refuse_agent_within(entry: YamlMapping) -> None:
    """Lines that lost their indentation make the agents beside them look like unused keys."""
    own = [key for key in entry if key.strip().lower() in _AGENT_KEYS and not _is_agent(key, entry[key])]
    first = min(own, key=entry.lines.__getitem__, default=None)
    for key, value in entry.items():
        if (
            first is None
            or _is_vars(key, value)
            or (key in entry.anchored and (entry.merged or _is_template(key, value)))
        ):
            continue
        listed = key.lower() == "agents" and isinstance(value, YamlMapping | list)
        above = entry.lines[key] < entry.lines[first]
        if (above and listed) or (
            _is_agent(key, value)
            and (len(_keys(value) & _PERSONA_KEYS) > 1 or (above and _keys(value) & _POLICY_KEYS))
        ):
            raise Invalid(
                f"{quoted(first)} on line {entry.lines[first]} is indented as far as the agent {quoted(key)} on "
                f"line {entry.lines[key]}. Start every agent's name at the margin, and indent its lines under it."
            )


def _entries(document: Any, warnings: list[str]) -> Iterator[tuple[str | None, YamlMapping]]:
    """Each agent's mapping, with its key if it has one."""
    if isinstance(document, list):
        for item in document:
            yield from _entries(item, warnings)
    elif not isinstance(document, YamlMapping):
        raise Invalid(_NO_AGENT)
    elif _is_flat(document):
        yield None, document
    else:
        for key, value in document.items():
            where = f"{quoted(key)} on line {document.lines[key]}"
            if key in document.anchored and _is_template(key, value):
                continue
            if key.lower() == "agents" and isinstance(value, list | YamlMapping) and not _is_flat(value):
                yield from _entries(value, warnings)
            elif setting_of(key.strip().lower()) and not _is_agent(key, value):
                warnings.append(
                    f"{where} belongs to no agent and was ignored; indent it under each that uses it."
                )
            elif isinstance(value, YamlMapping):
                yield key, value
            elif key.lower() in ("version", "name", "description"):
                warnings.append(f"{where} belongs to no agent and was ignored.")
            else:
                raise Invalid(f"{where} is not an agent; indent it under one, or give it fields of its own.")


def _keys(mapping: YamlMapping) -> set[str]:
    return {key.strip().lower() for key in mapping}


def _is_flat(value: Any) -> bool:
    if not isinstance(value, YamlMapping):
        return False
    # An agent may itself be called `role` or `llm`, so only the values tell the two forms apart.
    nested = [key for key, item in value.items() if isinstance(item, YamlMapping | list)]
    if any(key.strip().lower() in _AGENT_KEYS for key in value.keys() - nested):
        return True
    agents = [key for key in nested if key.lower() == "agents" or _is_agent(key, value[key])]
    # Vars may look like an agent. One that is really called `vars` has no lines of its own beside it.
    holds_vars = [key for key in nested if _is_vars(key, value[key])]
    if holds_vars and (
        not agents or (agents == holds_vars and _keys(value) & {"name", "llm", "temperature"})
    ):
        return True
    if any(key.strip().lower() in CUSTOM_FORMS and key not in agents for key in nested):
        return True
    # A near miss counts too, so that its error can suggest the right key.
    if not agents and any(suggest(key, CUSTOM_FORMS) for key in nested):
        return True
    return not agents and (len(nested) < len(value) or not value)


def _is_vars(key: str, value: Any) -> bool:
    return key.strip().lower() == "vars" and isinstance(value, YamlMapping)


def _has_vars(mapping: YamlMapping) -> bool:
    return any(_is_vars(key, value) for key, value in mapping.items())


def _is_whole(mapping: YamlMapping) -> bool:
    return bool(_keys(mapping) >= _PERSONA_KEYS or _keys(mapping) & _POLICY_KEYS)


def _is_agent(key: str, value: Any) -> bool:
    if not isinstance(value, YamlMapping) or not (_keys(value) & _AGENT_KEYS or _has_vars(value)):
        return False
    if _is_vars(key, value):
        return _is_whole(value) or _has_vars(value)
    # A machine's states may be called `goal` or `policy` too.
    return key.lower() != "states" or not all(isinstance(v, str) and "->" in v for v in value.values())


def _is_template(key: str, value: Any) -> bool:
    """Whether an anchored entry only holds settings for agents to share."""
    if not isinstance(value, YamlMapping) or key.startswith((".", "_", "x-")):
        return True
    return not (_is_whole(value) or (_has_vars(value) and not _SHARED.fullmatch(key)))


def _stem(filename: str) -> str:
    return re.sub(r"(\.(ya?ml|json|txt))+$", "", re.split(r"[/\\]", filename)[-1], flags=re.IGNORECASE)


def _name_from(*candidates: object) -> str:
    text = next((text for text in candidates if isinstance(text, str) and text.strip()), "Agent")
    text = storable(" ".join(text.split()))
    return text if len(text) <= 200 else textwrap.wrap(text[:200], 80)[0]


def write_agent(agent: LlmAgent | PolicyAgent) -> str:
    """One agent as YAML, in the flat form."""
    return dump_yaml(_fields(agent))


def write_agents(agents: Mapping[str, LlmAgent | PolicyAgent]) -> str:
    """CrewAI's agents.yaml, under the given keys."""
    return "\n".join(dump_yaml({key: _fields(agent)}) for key, agent in agents.items())


def _fields(agent: LlmAgent | PolicyAgent) -> dict[str, Any]:
    fields = agent.model_dump(mode="json", exclude={"kind"}, exclude_none=True)
    if "vars" in fields:
        fields["vars"] = fields.pop("vars")  # last, since it can be long
    if isinstance(agent, PolicyAgent) and agent.policy == CUSTOM:
        del fields["policy"]
        if agent.states and (lines := state_lines(agent.states)):
            fields["states"] = lines
    return fields


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = None
        if not text.replace("\n", "").isprintable():
            style = '"'  # only escapes keep characters that YAML treats as line breaks or padding
        elif text.endswith("\n\n") or text.isspace():
            style = '"'  # as a block, it would take in the blank lines that follow it
        elif "\n" in text:
            style = "|"
        elif len(text) > 80:
            style = ">"
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def dump_yaml(data: dict[str, Any], *, compact: bool = False) -> str:
    """YAML from which every text is read back to the byte. `compact` puts short lists and mappings in brackets."""
    flow = None if compact else False
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=flow)
