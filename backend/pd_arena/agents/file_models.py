"""The lines of an agent's file that choose its model, under the names that CrewAI projects give them.

None of them refuses a file. What can be understood is used, and a warning tells of the rest.
"""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from pd_arena.agents.definition import ModelChoice
from pd_arena.agents.yaml_reader import YamlMapping, quoted, repeated_key
from pd_arena.errors import Invalid
from pd_arena.schema import parse

SETTINGS = (*ModelChoice.model_fields, "provider")

_OTHER_NAMES = {
    **dict.fromkeys(("llm", "lmm", "llms", "models", "model_name", "model_id"), "model"),
    **dict.fromkeys(("llm_config", "llm_settings", "model_config", "model_settings"), "model"),
    "llm_name": "model",
    "temp": "temperature",
}
_NAMES_UNDER_LLM = dict.fromkeys(("name", "config"), "model")
_ADDRESS = re.compile("url|api_base|endpoint|host")


@dataclass(frozen=True, slots=True)
class ModelLine:
    """Where a file names an agent's model. Only the server's settings say whether it can be reached."""

    agent: str
    model: str
    line: int
    address: tuple[str, int] | None  # the key and line of an address, which was ignored


class FileEntry(NamedTuple):
    """A key of an agent file, with its line and its value."""

    key: str
    line: int
    value: Any

    def __str__(self) -> str:
        return f"{quoted(self.key)} on line {self.line}"


def setting_of(key: str, *, under_llm: bool = False) -> str | None:
    """Which setting of the model a key in lower case means, if any."""
    names = {name: name for name in SETTINGS} | _OTHER_NAMES | (_NAMES_UNDER_LLM if under_llm else {})
    key = key.replace("-", "_")
    return names.get(key) or names.get(re.sub("^(llm|model)_", "", key))


def own_keys(mapping: YamlMapping) -> list[FileEntry]:
    """A mapping's entries, with keys in lower case. Its own replace those merged in."""
    found: dict[str, FileEntry] = {}
    for written, value in mapping.items():
        key, line = written.strip().lower(), mapping.lines[written]
        if key not in found:
            found[key] = FileEntry(key, line, value)
        elif written not in mapping.merged:
            raise repeated_key(written, found[key].line, line)
    return list(found.values())


class ModelReader:
    """Gathers the model's settings from one persona's entries."""

    def __init__(self, entries: list[FileEntry], warnings: list[str]) -> None:
        self.unused: list[FileEntry] = []  # under `llm`, and no setting of ours
        self._warnings = warnings
        self._found: dict[str, FileEntry] = {}
        self._addresses = [each for each in entries if each.value and _ADDRESS.search(each.key)]
        # Our own names first, so that they prevail.
        for each in sorted(entries, key=lambda each: (each.key != "llm", each.key != "temperature")):
            if setting := setting_of(each.key):
                self._take(setting, each, ours=each.key in ("llm", "temperature"))

    def _take(self, setting: str, written: FileEntry, *, ours: bool) -> None:
        if written.value in (None, ""):
            return
        if setting == "model" and isinstance(written.value, YamlMapping):
            if not ours:
                self._warnings.append(f"{written} was read as 'llm'.")
            self._take_nested(own_keys(written.value))
        elif setting == "model" and isinstance(written.value, list) and written.value:
            self._warnings.append(f"{written} is a list, and an agent has one model; the first is used.")
            self._take(setting, written._replace(value=written.value[0]), ours=True)
        elif (first := self._found.get(setting)) is not None:
            if _tidy(setting, first.value) == _tidy(setting, written.value):
                return
            if first.key == written.key == "temperature":
                self._warnings.append(
                    "'temperature' is given both for the agent and under 'llm'; the latter is used."
                )
            else:
                self._warnings.append(f"{written} was ignored in favour of {first}.")
        elif (ours and setting == "temperature") or _is_valid(setting, written.value):
            self._found[setting] = written
            if not ours:
                name = "'llm'" if setting == "model" else f"the model's {setting.replace('_', ' ')}"
                self._warnings.append(f"{written} was read as {name}.")
        else:
            self._warnings.append(f"{written} holds no value that PD Arena can use, so the default applies.")

    def _take_nested(self, entries: list[FileEntry]) -> None:
        self._addresses += [each for each in entries if each.value and _ADDRESS.search(each.key)]
        for each in sorted(entries, key=lambda each: each.key not in SETTINGS):
            if setting := setting_of(each.key, under_llm=True):
                self._take(setting, each, ours=each.key in SETTINGS)
            else:
                self.unused.append(each)

    def fields(self) -> dict[str, Any]:
        """The agent's `llm` and `temperature`, where the file gives them."""
        choice = {setting: _tidy(setting, written.value) for setting, written in self._found.items()}
        fields = {"temperature": choice.pop("temperature")} if "temperature" in choice else {}
        choice.pop("provider", None)
        if model := self._model():
            return fields | {"llm": choice | {"model": model}}
        self._warnings += [f"{self._found[name]} was ignored, because no model is named." for name in choice]
        return fields

    def line(self, agent: str) -> ModelLine | None:
        if not (model := self._model()):
            return None
        address = next(((each.key, each.line) for each in self._addresses), None)
        return ModelLine(agent, model, (self._found.get("model") or self._found["provider"]).line, address)

    def _model(self) -> str:
        """A provider without a model is kept too: the default model is not what the file meant."""
        provider, model = (
            _tidy(name, self._found[name].value) if name in self._found else ""
            for name in ("provider", "model")
        )
        return str(f"{provider}/{model}" if provider and not model.startswith(f"{provider}/") else model)


def _tidy(setting: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if setting in ("temperature", "top_p"):
        return value.strip().replace(",", ".")
    return value.strip().lower() if setting in ("provider", "reasoning_effort", "service_tier") else value


def _is_valid(setting: str, value: Any) -> bool:
    try:
        parse(
            ModelChoice,
            {"model": "any", "model" if setting == "provider" else setting: _tidy(setting, value)},
        )
    except Invalid:
        return False
    return True
