"""The operator's settings, from the environment or `.env`."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    HttpUrl,
    JsonValue,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from pd_arena.errors import Invalid
from pd_arena.schema import Strict, explain

DEFAULT_CONCURRENCY = 16
OLLAMA_CONCURRENCY = 2  # it answers one call at a time, so more would time out in its queue

_OUR_FIELDS = (
    *("model", "messages", "max_tokens", "max_completion_tokens", "n", "stream", "tools", "tool_choice"),
    *(
        "temperature",
        "top_p",
        "reasoning_effort",
        "service_tier",
        "logprobs",
        "top_logprobs",
        "response_format",
    ),
)


class Endpoint(Strict):
    """An OpenAI-compatible server that the operator names."""

    base_url: str
    api_key: SecretStr | None = None
    extra_body: dict[str, JsonValue] = {}  # added to every request

    @model_validator(mode="after")
    def _only_adds(self) -> Self:
        if taken := [name for name in self.extra_body if name in _OUR_FIELDS]:
            raise ValueError(
                f"'extra_body' cannot set '{taken[0]}', which budgets and results rest on; "
                "remove it, and use the settings of 'llm' or the game"
            )
        return self


class RegisteredAgent(Strict):
    """An own agent that the operator names: a server's `url`, or a function as `python`."""

    url: HttpUrl | None = Field(None, repr=False)
    token: SecretStr | None = None
    python: str | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.url is None) == (self.python is None) or (self.token and not self.url):
            raise ValueError('give an agent either "url", with "token" if it needs one, or "python"')
        if self.token and not re.fullmatch("[!-~]+", self.token.get_secret_value()):
            raise ValueError("a token holds a space or a character that no token has; paste it again")
        return self


def _slugs_only(agents: dict[str, RegisteredAgent]) -> dict[str, RegisteredAgent]:
    for slug in agents:
        if not re.fullmatch("(?=.{1,60}$)[a-z0-9]+(-[a-z0-9]+)*", slug):
            raise ValueError(f"'{slug[:100]}' is not a slug; use lower-case letters, digits and hyphens")
    return agents


def limit_name(slug: str) -> str:
    """What an own agent is called in the limits, where a model has its provider's name."""
    return f"agent:{slug}"


class Price(Strict):
    """US dollars per million tokens."""

    input: NonNegativeFloat
    output: NonNegativeFloat


def _trim_token(token: SecretStr) -> SecretStr:
    if not (text := token.get_secret_value().strip()):
        raise ValueError("is blank; write a long random token, or remove it")
    return SecretStr(text)


def _site(url: str) -> str:
    if not re.fullmatch(r"https?://[^/\s?#@]+", site := url.strip().rstrip("/")):
        raise ValueError("should be an address without a path, such as https://arena.example.edu")
    return site


def _for_all_or_each(number: str) -> WrapValidator:
    """One sentence, in place of one for each form that the value failed to be."""

    def check(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        try:
            return handler(value)
        except ValidationError:
            raise ValueError(
                f'should be {number} above 0, or one by provider, as in {{"ollama": 1}}'
            ) from None

    return WrapValidator(check)


_Concurrency = Annotated[PositiveInt | dict[str, PositiveInt], _for_all_or_each("a whole number")]
_Rate = Annotated[PositiveFloat | dict[str, PositiveFloat] | None, _for_all_or_each("a number")]
_AnyCase = BeforeValidator(lambda value: str(value).strip().lower())


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="PD_ARENA_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        allow_inf_nan=False,
        populate_by_name=True,
    )

    database_url: str = Field("sqlite:///pd-arena.db", repr=False)
    default_llm: str = "gpt-6-luna"
    web_dir: Path | None = None  # a build of the web app to serve in place of the bundled one

    token: Annotated[SecretStr, AfterValidator(_trim_token)] | None = None
    spectators: bool = False
    public_url: Annotated[str, AfterValidator(_site)] | None = None  # for the link to a room

    log_format: Annotated[Literal["text", "json"], _AnyCase] = "text"
    log_level: Annotated[Literal["debug", "info", "warning", "error"], _AnyCase] = "warning"
    health_file: Path | None = None  # a worker has no port to ask, so it touches this while it is well

    openai_api_key: SecretStr | None = Field(None, validation_alias="OPENAI_API_KEY")
    openai_base_url: str | None = Field(None, validation_alias="OPENAI_BASE_URL")
    anthropic_api_key: SecretStr | None = Field(None, validation_alias="ANTHROPIC_API_KEY")
    anthropic_base_url: str | None = Field(None, validation_alias="ANTHROPIC_BASE_URL")
    openrouter_api_key: SecretStr | None = Field(None, validation_alias="OPENROUTER_API_KEY")
    gemini_api_key: SecretStr | None = Field(None, validation_alias="GEMINI_API_KEY")
    ollama_base_url: str | None = Field(None, validation_alias="OLLAMA_BASE_URL")
    endpoints: dict[str, Endpoint] = {}
    prices: dict[str, Price] = {}
    agents: Annotated[dict[str, RegisteredAgent], AfterValidator(_slugs_only)] = {}

    # One number for every provider, or a mapping by provider.
    concurrency: _Concurrency = DEFAULT_CONCURRENCY
    calls_per_minute: _Rate = None
    matches_per_worker: PositiveInt = 1000  # of experiments; a single match is never turned away

    call_timeout_seconds: PositiveFloat = 120
    retry_base_seconds: PositiveFloat = 0.5
    outage_seconds: PositiveFloat = 60
    takeover_seconds: PositiveFloat = 20

    def concurrency_of(self, provider: str) -> int:
        limit = self.concurrency if "concurrency" in self.model_fields_set else {}
        default = OLLAMA_CONCURRENCY if provider == "ollama" else DEFAULT_CONCURRENCY
        return limit.get(provider, default) if isinstance(limit, dict) else limit

    def calls_per_minute_of(self, provider: str) -> float | None:
        limit = self.calls_per_minute
        return limit.get(provider) if isinstance(limit, dict) else limit


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        named = [{**each, "loc": (_variable(str(each["loc"][0])),)} for each in error.errors()]
        raise Invalid(f"A setting is wrong. {explain(named)}") from None
    except SettingsError as error:
        field = next((name for name in Settings.model_fields if f'"{name}"' in str(error)), "")
        raise Invalid(f"{_variable(field)} is not valid JSON; .env.example shows its form.") from None
    except UnicodeDecodeError:
        raise Invalid("The file .env is not in UTF-8. Save it again with that encoding.") from None


def variables() -> list[str]:
    """The name of every setting, as it is written in the environment."""
    return [_variable(str(field.validation_alias or name)) for name, field in Settings.model_fields.items()]


def _variable(field: str) -> str:
    return field if field.isupper() else f"PD_ARENA_{field.upper()}"
