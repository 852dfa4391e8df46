"""The agents that a script or a command names: by slug, as files, by a pattern of files, or as functions."""

import functools
import glob
import inspect
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pd_arena.agents import axelrod
from pd_arena.agents.definition import LlmAgent, OwnAgent, PolicyAgent
from pd_arena.agents.files import read_agents
from pd_arena.agents.own import Function, Implementation, load_function, of_function, split_function
from pd_arena.agents.slugs import free_slug, slugify, split_slug
from pd_arena.agents.yaml_reader import MAX_YAML_BYTES
from pd_arena.errors import ArenaError, Invalid
from pd_arena.services.providers import file_warnings
from pd_arena.settings import Settings

Definitions = dict[str, LlmAgent | PolicyAgent]

_ENDINGS = (".yaml", ".yml", ".py")
_WILDCARD = re.compile(r"[*?\[]")
_YAML_ENDING = re.compile(r"\.ya?ml(\.\w+)?$", re.IGNORECASE)


class FunctionWord(str):
    """Stands for a function in a list of names."""

    function: Function

    def __new__(cls, function: Function) -> "FunctionWord":
        # A bound method is a new object each time that it is looked up.
        parts = (getattr(function, "__self__", None), getattr(function, "__func__", function))
        word = super().__new__(cls, f"<function {' '.join(str(id(each)) for each in parts)}>")
        word.function = function
        return word


def read_file(path: Path, limit: int | None = MAX_YAML_BYTES) -> bytes:
    """A file's bytes, up to one more than `limit`, which is enough for its reader to see that it is too large."""
    try:
        with path.open("rb") as file:
            return file.read(None if limit is None else limit + 1)
    except OSError as error:
        raise Invalid(f"Cannot read {path} ({error.strerror}). Check the path.") from None


def is_file_name(word: str, folder: Path = Path()) -> bool:
    """Whether a word names files and not an agent. No slug has a dot or a slash."""
    return (
        split_function(word)[0].lower().endswith(_ENDINGS)
        or any(mark in word for mark in "/\\*")
        or ("." in word and (folder / word).is_file())
    )


def split_word(word: str, folder: Path = Path()) -> tuple[str, str | None]:
    """The agent or file, and the model, in a word such as `mine.yaml@ollama/llama3.2`. A path may hold an `@` too."""

    def is_file(text: str) -> bool:
        file, function = split_function(text)
        has_ending = file.lower().endswith(_ENDINGS) and "@" not in function
        return has_ending or ("." in text and os.path.isfile(folder / text))  # noqa: PTH113 (it never raises)

    agent, model = split_slug(word, is_file)
    if model is None and not is_file(word) and "*" not in word:
        return split_slug(word, lambda text: bool(text) and not is_file_name(text, folder))
    return agent, model


@dataclass
class GivenAgents:
    """Collects the agents that come with a request, and so are in no roster."""

    settings: Settings
    definitions: Definitions = field(default_factory=dict)
    functions: dict[str, Implementation] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    taken: set[str] = field(default_factory=set)  # slugs that mean another agent
    played: Mapping[str, OwnAgent] = field(default_factory=dict)  # in the work that is to go on
    _files: dict[tuple[Path, str], list[str]] = field(default_factory=dict)

    def resolve(self, folder: Path, words: Sequence[str], definitions: Definitions) -> dict[str, list[str]]:
        """The slugs for each word. Paths start from `folder`, and all files that are wrong are reported together."""
        parts = {word: (word, None) if word in definitions else split_word(word, folder) for word in words}
        slugs = self._resolve(folder, list(dict.fromkeys(agent for agent, _ in parts.values())), definitions)
        return {
            word: [slug if model is None else f"{slug}@{model}" for slug in slugs[agent]]
            for word, (agent, model) in parts.items()
        }

    def _resolve(self, folder: Path, words: Sequence[str], definitions: Definitions) -> dict[str, list[str]]:
        self.definitions, slugs, faults = definitions, {}, []
        for word in words:
            if word in definitions:
                slugs[word] = [word]
            elif word.lower().startswith(axelrod.PREFIX):
                slugs[word] = [axelrod.PREFIX + word[len(axelrod.PREFIX) :].strip()]
            elif not (isinstance(word, FunctionWord) or is_file_name(word, folder)):
                slugs[word] = [slugify(word)]
        self.taken |= {slug for (slug,) in slugs.values()}
        for word in [word for word in words if word not in slugs]:
            if isinstance(word, FunctionWord):
                slugs[word] = [self._add_function(word.function, None)]
                continue
            slugs[word] = []
            file, function = split_function(word)
            for path, name in self._paths(folder, file.replace("\\", "/")).items():
                try:
                    slugs[word] += self.add_file(path, function, name)
                except ArenaError as error:
                    faults.append(error)
        if len(faults) > 1:
            raise Invalid(f"{len(faults)} files cannot be used:" + "".join(f"\n- {each}" for each in faults))
        if faults:
            raise faults[0]
        return slugs

    def seats(self, *words: str) -> list[str]:
        """One slug for each word."""
        slugs = self.resolve(Path(), list(dict.fromkeys(words)), self.definitions)
        for word, found in slugs.items():
            if len(found) > 1:
                raise Invalid(
                    f"{word} holds {len(found)} agents, and a seat takes one. Import the file, then use a slug."
                )
        return [slugs[word][0] for word in words]

    def add_file(self, path: Path, function: str = "", name: str | None = None) -> list[str]:
        """Add a file's agents, or its one `function`, and give their slugs. These come from `name` if it is given."""
        if (key := (path.resolve(), function)) not in self._files:
            is_code = path.suffix.lower() == ".py"
            self._files[key] = (
                [self._add_function(load_function(path, function), name)]
                if is_code
                else self._add_yaml(path, name)
            )
        return self._files[key]

    def _add_function(self, function: Function, name: str | None) -> str:
        own = of_function(function, name)
        slug = next((each for each in self.played if self._is_same(each, own)), None)
        slug = slug or self._free_slug(own.definition.name)
        self.functions[slug] = own if slug == slugify(own.definition.name) else of_function(function, slug)
        return slug

    def _is_same(self, slug: str, own: Implementation) -> bool:
        """Whether a function is one that has played, perhaps edited. One factory can make many that differ."""
        was, held = self.played[slug], self.functions.get(slug)
        if held and held.function == own.function:
            return True
        is_plain = inspect.isfunction(own.function) and not own.function.__closure__
        if was.source_hash == own.definition.source_hash:
            return is_plain or held is None
        is_variant = isinstance(own.function, functools.partial)
        return not is_variant and was.function == own.definition.function != "<lambda>"

    def _add_yaml(self, path: Path, name: str | None) -> list[str]:
        data = read_file(path)
        try:
            file = read_agents(data, path.name)
        except ArenaError as error:
            raise Invalid(f"{path}: {error}") from None
        self.warnings += [f"{path}: {warning}" for warning in file_warnings(self.settings, file)]
        slugs = []
        for agent in file.agents:
            if name is None:
                same = (slug for slug, known in self.definitions.items() if known == agent)
                slugs.append(next(same, None) or self._free_slug(agent.name))
            else:
                slugs.append(self._free_slug(name if len(file.agents) == 1 else f"{name} {agent.name}"))
                if slugify(agent.name) != slugs[-1]:  # many students keep the name in the template
                    agent = agent.model_copy(update={"name": f"{agent.name[:130]} ({slugs[-1]})"})
            self.definitions[slugs[-1]] = agent
        return slugs

    def _free_slug(self, name: str) -> str:
        return free_slug(name, {*self.taken, *self.definitions, *self.functions})

    def _paths(self, folder: Path, word: str) -> Mapping[Path, str | None]:
        """The files that a word names. Those of a pattern come with a name: the part of the path that it left open."""
        if not _WILDCARD.search(word) or (folder / word).is_file():
            return {folder / word: None}
        fixed = len(Path(_WILDCARD.split(word)[0] + "x").parent.parts)
        found = self._matching(folder, word)
        if not found:
            raise Invalid(f"No file matches {folder / word}. Check the pattern.")
        if ending := _YAML_ENDING.search(word):
            alike = (
                each for each in self._matching(folder, word[: ending.start()] + ".*") if each not in found
            )
            if left_out := [str(each) for each in alike if _YAML_ENDING.search(each.name)]:
                self.warnings.append(f"{word} leaves out {', '.join(left_out)}, whose endings differ.")
        has_own_name = _WILDCARD.search(Path(word).name)
        return {
            folder / each: " ".join((*each.parent.parts[fixed:], *[each.stem] * bool(has_own_name)))[:200]
            for each in found
        }

    @staticmethod
    def _matching(folder: Path, pattern: str) -> list[Path]:
        found = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (it skips hidden files)
        return sorted(Path(each) for each in found if (folder / each).is_file())
