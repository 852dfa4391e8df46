"""The base models and field types that every package shares, and pydantic's errors as sentences."""

import difflib
import re
from collections.abc import Iterable, Mapping
from functools import cache
from operator import not_
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)
from pydantic_core import PydanticCustomError

from pd_arena.errors import ArenaError, Invalid

MAX_TEXT = 20_000
MAX_NAME = 200
MAX_SEED = 2**53 - 1  # the largest integer that JavaScript holds exactly

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


M = TypeVar("M", bound=BaseModel)

Status = Literal["queued", "running", "waiting", "paused", "failed", "completed", "cancelled"]

ACTIVE: tuple[Status, ...] = ("queued", "running", "waiting")
RESUMABLE: tuple[Status, ...] = ("paused", "failed", "cancelled")
ENDED: tuple[Status, ...] = ("completed", "failed", "cancelled")
T = TypeVar("T")


class Strict(BaseModel):
    """An immutable input that refuses unknown fields, NaN and infinity."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, json_schema_serialization_defaults_required=True
    )

    @model_validator(mode="before")
    @classmethod
    def _as_people_write_it(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        known = cls.__pydantic_fields__
        if not data.keys() <= known.keys():
            _refuse_slips(cls, [str(key) for key in data if key not in known][:5])
        return without_nulls(cls, data)


@cache
def _optional_containers(model: type[BaseModel]) -> list[str]:
    containers = (BaseModel, dict, list, tuple)
    return [name for name, field in model.model_fields.items() if isinstance(field.default, containers)]


def without_nulls(model: type[BaseModel], data: dict[str, Any]) -> dict[str, Any]:
    """Input without the nulls that stand for an optional object or list that was left out.

    Not for a number or a switch: JavaScript sends NaN as null, and a default in its place could cost money.
    """
    nulls = [name for name in _optional_containers(model) if data.get(name, ...) is None]
    return {name: value for name, value in data.items() if name not in nulls} if nulls else data


def _refuse_slips(model: type[BaseModel], unknown: list[str]) -> None:
    """Pydantic refuses unknown fields too, but its error does not say which model's they are not."""
    nested = {
        inner: f" Did you mean '{inner}' inside '{name}'?"
        for name, field in model.model_fields.items()
        if isinstance(field.default, BaseModel)
        for inner in type(field.default).model_fields
        if f"{inner}s" not in model.model_fields  # 'round' is likelier a slip for 'rounds' than a template
    }
    for key in unknown:
        if hint := nested.get(key) or suggest(key, model.model_fields):
            slip = PydanticCustomError("slip", hint)
            raise ValidationError.from_exception_data(
                model.__name__, [{"type": slip, "loc": (storable(key),), "input": None}]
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
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME), IsText]
Probability = Annotated[float, Field(ge=0, le=1), IsNumber]
Seed = Annotated[int, Field(ge=0, le=MAX_SEED), IsNumber]


def suggest(word: str, known: Iterable[str]) -> str:
    """' Did you mean ...?' for a near miss, else nothing."""
    near = difflib.get_close_matches(word[:100].lower(), list(known), n=1, cutoff=0.7)
    return f" Did you mean '{near[0]}'?" if near else ""


def counted(number: int, one: str, many: str = "") -> str:
    """A number with its noun, as in '1 match' and '1,200 matches'."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def explain(errors: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's errors as sentences. They name fields and limits and never echo a value."""
    sentences = list(dict.fromkeys(_sentence(error) for error in errors))
    return storable(" ".join(sentences[:5]))


def as_invalid(errors: Iterable[Mapping[str, Any]]) -> Invalid:
    """`explain` as an error. If one field alone is wrong it is named, and the cause calls it "It"."""
    errors = list(errors)
    message, field = explain(errors), storable(_field(errors[0]))
    if not field or any(_field(each) != field for each in errors):
        return Invalid(message)
    cause = message.replace(f"'{field}': ", "").replace(f"'{field}' ", "It ").replace("; change it.", ".")
    return Invalid(cause[:1].upper() + cause[1:], field=field, message=message)


def _field(error: Mapping[str, Any]) -> str:
    return ".".join(str(part)[:100] for part in error["loc"] if not str(part).startswith("<"))


def _sentence(error: Mapping[str, Any]) -> str:
    field = _field(error)
    if error["type"] in ("extra_forbidden", "slip"):
        hint = error["msg"] if error["type"] == "slip" else ""
        return f"'{field}' is not a known field; remove it or correct its spelling.{hint}"
    if error["type"] == "missing":
        return f"'{field}' is missing; add it."
    message = str(error["msg"]).removeprefix("Value error, ")
    if (verb := re.match(r"(?:Input|String|List|Tuple|Dictionary) (should .*)", message)) and field:
        return f"'{field}' {verb[1]}; change it."
    message = message if message.endswith((".", "?")) else f"{message}."
    return f"'{field}': {message}" if field else message


def parse(model: type[M], data: object) -> M:
    """Validate input, and raise `Invalid` with a sentence for what is wrong."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise as_invalid(error.errors()) from None


class Reason(Public):
    """Why something stopped, or would not start."""

    code: str
    message: str
    field: str | None = Field(None, exclude_if=not_, description="The setting to change, where there is one.")
    cause: str | None = Field(
        None, exclude_if=not_, description="With `field`: the message, less any advice in the API's terms."
    )

    @classmethod
    def of(cls, error: ArenaError, code: str | None = None) -> "Reason":
        cause = error.cause if error.field else None
        return cls(code=code or error.code, message=str(error), field=error.field, cause=cause)


class Page(Public, Generic[T]):
    items: list[T]
    total: int
