"""The base model and field types of everything that users write, and its errors as sentences."""

import difflib
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)

from pd_arena.errors import Invalid

MAX_TEXT = 20_000
MAX_SEED = 2**53 - 1  # the largest integer that JavaScript holds exactly

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class Strict(BaseModel):
    """An immutable input that refuses unknown fields, NaN and infinity."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, json_schema_serialization_defaults_required=True
    )


class Public(BaseModel):
    """An answer. Its schema marks every field as present, which keeps generated clients simple."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)


def storable(text: str) -> str:
    """Replace what Postgres or UTF-8 cannot hold. For text that we may not refuse, such as a reply."""
    return _UNSTORABLE.sub("\ufffd", text)


def _refuse_unstorable(text: str) -> str:
    if found := _UNSTORABLE.search(text):
        raise ValueError(f"holds the character U+{ord(found.group()):04X}, which is not text; remove it")
    return text


def _refuse_bool(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number, not true or false")
    return value


IsText = AfterValidator(_refuse_unstorable)
IsNumber = BeforeValidator(_refuse_bool)

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TEXT), IsText]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), IsText]
Probability = Annotated[float, Field(ge=0, le=1), IsNumber]
Seed = Annotated[int, Field(ge=0, le=MAX_SEED), IsNumber]


def suggest(word: str, known: Iterable[str]) -> str:
    """' Did you mean ...?' for a near miss, else nothing."""
    near = difflib.get_close_matches(word[:100].lower(), list(known), n=1, cutoff=0.7)
    return f" Did you mean '{near[0]}'?" if near else ""


def explain(errors: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's errors as sentences. They name fields and limits and never echo a value."""
    sentences = list(dict.fromkeys(_sentence(error) for error in errors))
    return storable(" ".join(sentences[:5]))


def _sentence(error: Mapping[str, Any]) -> str:
    field = ".".join(str(part)[:100] for part in error["loc"] if not str(part).startswith("<"))
    if error["type"] == "extra_forbidden":
        return f"'{field}' is not a known field; remove it or correct its spelling."
    if error["type"] == "missing":
        return f"'{field}' is missing; add it."
    message = str(error["msg"]).removeprefix("Value error, ")
    if (verb := re.match(r"(?:Input|String|List|Tuple|Dictionary) (should .*)", message)) and field:
        return f"'{field}' {verb[1]}; change it."
    message = message if message.endswith((".", "?")) else f"{message}."
    return f"'{field}': {message}" if field else message


M = TypeVar("M", bound=BaseModel)


def parse(model: type[M], data: object) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise Invalid(explain(error.errors())) from None
