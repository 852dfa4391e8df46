"""Providers: which one a model's name means, where it is, and whether it is set up."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from pydantic import Field, SecretStr

from pd_arena.agents.definition import ModelChoice
from pd_arena.errors import Invalid
from pd_arena.schema import Public, Reason, storable, suggest
from pd_arena.settings import Settings


@dataclass(frozen=True, slots=True)
class Provider:
    """Where one provider is reached, and with which key."""

    name: str
    base_url: str = field(repr=False)
    api_key: str | None = field(repr=False)
    configured: bool
    key_setting: str
    url_setting: str | None
    example: str
    extra_body: Mapping[str, Any] = field(default_factory=dict, repr=False)

    @property
    def ready(self) -> bool:
        return self.configured or self.name == "ollama"


class ProviderStatus(Public):
    name: str
    ready: bool = Field(description="Whether a match may use it. Nothing is called to find out.")
    configured: bool = Field(description="Whether the operator set it up. Ollama is ready without that.")
    setting: str = Field(description="The variable that sets it up.")
    hint: str
    example: str = Field(description="A model name that would use it.")
    refusal: Reason | None = Field(
        None, description="It refused this server's key or account, and has answered no call since."
    )


# The default address, and a model to show as an example.
_BUILT_IN = {
    "openai": ("https://api.openai.com/v1", "gpt-6-luna"),
    "anthropic": ("https://api.anthropic.com", "claude-haiku-5-5"),
    "ollama": ("http://127.0.0.1:11434/v1", "ollama/llama3.2"),
    "openrouter": ("https://openrouter.ai/api/v1", "openrouter/meta-llama/llama-3.3-70b-instruct"),
    "gemini": ("https://generativelanguage.googleapis.com/v1beta/openai", "gemini/gemini-3.5-flash-lite"),
}


def provider_names(settings: Settings) -> list[str]:
    return list(dict.fromkeys([*_BUILT_IN, *(name.lower() for name in settings.endpoints)]))


def name_parts(name: str) -> tuple[str, str]:
    """The provider, and the model as that provider knows it."""
    provider, slash, model = name.partition("/")
    if not slash:
        return ("anthropic" if name.lower().startswith("claude-") else "openai"), name
    return provider.strip().lower(), model.strip()


def split_model(settings: Settings, name: str) -> tuple[str, str]:
    """`name_parts`, of a model that this server can address."""
    (provider, model), known = name_parts(name), provider_names(settings)
    if provider not in known:
        raise Invalid(
            f"'{storable(provider[:100])}' is not a known provider.{suggest(provider, known)} "
            f"Write the model as provider/model with one of {', '.join(known)}, "
            "or name an OpenAI-compatible server in PD_ARENA_ENDPOINTS."
        )
    if not model:
        raise Invalid(f"'{provider}/' names no model; write it as {provider_of(settings, provider).example}.")
    return provider, model


def provider_of(settings: Settings, name: str) -> Provider:
    """A provider's address and key. A named endpoint replaces a built-in provider, and never inherits its key."""
    for written, endpoint in settings.endpoints.items():
        if written.lower() == name:
            setting, key = "PD_ARENA_ENDPOINTS", _reveal(endpoint.api_key)
            url = endpoint.base_url.strip()
            return Provider(name, url, key, True, setting, setting, f"{name}/MODEL", endpoint.extra_body)
    default_url, example = _BUILT_IN[name]
    key = _reveal(getattr(settings, f"{name}_api_key", None))
    url = (getattr(settings, f"{name}_base_url", None) or "").strip()
    url_setting = f"{name.upper()}_BASE_URL" if hasattr(settings, f"{name}_base_url") else None
    key_setting = "OLLAMA_BASE_URL" if name == "ollama" else f"{name.upper()}_API_KEY"
    if name == "ollama" and url and not url.rstrip("/").endswith("/v1"):
        url = f"{url.rstrip('/')}/v1"  # Ollama prints its address without the path of this API
    return Provider(name, url or default_url, key, bool(key or url), key_setting, url_setting, example)


def require_ready(settings: Settings, choice: ModelChoice) -> None:
    """Refuse a model whose provider is not set up."""
    provider = provider_of(settings, split_model(settings, choice.model)[0])
    if fault := setup_fault(provider):
        advice = "Or use simulate to play the personas by their rules."
        raise Invalid(f"'{choice.model}' cannot be called. {fault}", field="simulate", advice=advice)


def setup_fault(provider: Provider) -> str | None:
    """What keeps a provider from being called, and the fix."""
    if not provider.ready:
        local = f" (or {provider.url_setting} for a local server)" if provider.url_setting else ""
        return (
            f"The provider {provider.name} is not set up: "
            f"set {provider.key_setting}{local} in the environment or .env, which are read at start-up."
        )
    if not _is_address(provider.base_url):
        return f"The address in {provider.url_setting} is not valid: write it as http://host:port/path."
    if provider.api_key and not (provider.api_key.isascii() and provider.api_key.isprintable()):
        return f"The key in {provider.key_setting} holds a character that no key has: paste it again."
    return None


def provider_statuses(settings: Settings) -> list[ProviderStatus]:
    return [_status(provider_of(settings, name)) for name in provider_names(settings)]


def configured_keys(settings: Settings) -> list[str]:
    """Every key in the settings, whether or not its provider is in use."""
    held = [*vars(settings).values(), *(endpoint.api_key for endpoint in settings.endpoints.values())]
    held += [agent.token for agent in settings.agents.values()]
    return [key for value in held if isinstance(value, SecretStr) and (key := _reveal(value))]


def configured_addresses(settings: Settings) -> list[str]:
    """The addresses in the settings, whole and as host and port. The vendors' public ones are no secret."""
    urls = [getattr(settings, f"{name}_base_url", None) or "" for name in _BUILT_IN]
    urls += [endpoint.base_url for endpoint in settings.endpoints.values()]
    urls += [str(agent.url) for agent in settings.agents.values() if agent.url]
    public = {urlsplit(url).netloc for url, _ in _BUILT_IN.values() if url.startswith("https:")}
    hosts = {url.rstrip("/"): urlsplit(url).netloc for url in map(str.strip, urls) if _is_address(url)}
    own = {url: host.rpartition("@")[2] for url, host in hosts.items() if host not in public}
    # A bare name such as "llm" is also a word, and blanking it would garble replies.
    return [*own, *(host for host in own.values() if "." in host or ":" in host)]


def _status(provider: Provider) -> ProviderStatus:
    fault = setup_fault(provider)
    usable = f"Name its models like {provider.example}."
    if not provider.configured:
        usable = f"Needs no key, but Ollama must be running here or at OLLAMA_BASE_URL. {usable}"
    return ProviderStatus(
        name=provider.name,
        ready=fault is None,
        configured=provider.configured,
        setting=provider.key_setting,
        hint=fault or usable,
        example=provider.example,
    )


def _reveal(key: SecretStr | None) -> str | None:
    return key.get_secret_value().strip() or None if key else None


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
