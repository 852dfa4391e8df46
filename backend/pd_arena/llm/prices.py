"""What calls cost. An unknown price is None, never 0."""

import functools
import re
import time
from dataclasses import dataclass
from typing import Any

from pd_arena.llm.conversation import Reply
from pd_arena.llm.endpoints import provider_of, split_model
from pd_arena.settings import Price, Settings

_CATALOGUE_NAMES = {
    "openai": "openai",
    "anthropic": "anthropic",
    "openrouter": "openrouter",
    "gemini": "google",
}

# Dollars per million tokens, each from a number of input tokens up. One rate applies to the whole call.
Tiers = tuple[tuple[int, float], ...]


@dataclass(frozen=True, slots=True)
class Tariff:
    """What a model charges for each kind of token."""

    input: Tiers
    output: Tiers
    cache_read: Tiers
    cache_write: Tiers

    def cost(self, reply: Reply) -> float | None:
        """None when the provider reported no usage, unless the model is free."""
        sent, said = reply.input_tokens, reply.output_tokens
        if sent is None or said is None:
            return 0.0 if self.worst_case(1, 1) == 0 else None
        read = min(reply.cached_tokens, sent)
        written = min(reply.cache_write_tokens, sent - read)
        items = (
            (sent - read - written, self.input),
            (read, self.cache_read),
            (written, self.cache_write),
            (said, self.output),
        )
        return sum(tokens * _rates(tiers, sent)[-1] for tokens, tiers in items) / 1e6

    def worst_case(self, input_tokens: int, output_tokens: int) -> float:
        """The most that a call of at most these sizes can cost. Writing to a cache can cost extra."""
        dearest_input = max(_rates(self.input + self.cache_write, input_tokens))
        return (input_tokens * dearest_input + output_tokens * max(_rates(self.output, input_tokens))) / 1e6


def price_of(settings: Settings, llm_name: str) -> Price | None:
    """The plain rates of a model. The first look-up in the catalogue takes most of a second."""
    tariff = tariff_of(settings, *split_model(settings, llm_name))
    return Price(input=tariff.input[0][1], output=tariff.output[0][1]) if tariff else None


def tariff_of(
    settings: Settings, provider: str, model: str, service_tier: str | None = None
) -> Tariff | None:
    """A price that the operator has set holds for every tier."""
    if price := settings.prices.get(f"{provider}/{model}") or settings.prices.get(model):
        return _flat(price.input, price.output)
    if provider == "ollama":
        return (
            None if re.search("[-:]cloud$", model) else _flat(0.0, 0.0)
        )  # those run on Ollama's paid service
    known = _CATALOGUE_NAMES.get(provider)
    address = None if known else provider_of(settings, provider).base_url
    return _listed(known, address, model, service_tier, int(time.time() // 1800))


@functools.lru_cache(maxsize=1024)
def _listed(
    provider_id: str | None, address: str | None, model: str, service_tier: str | None, half_hour: int
) -> Tariff | None:
    """From the data bundled with genai-prices. `half_hour` expires the cache: prices can follow the clock."""
    from genai_prices import Usage, calc_price

    tier: Any = {"service_tier": service_tier} if service_tier else None
    try:
        if provider_id:
            listed = calc_price(Usage(), model, provider_id=provider_id, price_context=tier).model_price
        else:
            listed = calc_price(Usage(), model, provider_api_url=address, price_context=tier).model_price
    except LookupError:
        return None
    if listed.input_mtok is None or listed.output_mtok is None or listed.requests_kcount:
        return None
    read, write = listed.cache_read_mtok, listed.cache_write_mtok
    return Tariff(
        _tiers(listed.input_mtok),
        _tiers(listed.output_mtok),
        _tiers(listed.input_mtok if read is None else read),
        _tiers(listed.input_mtok if write is None else write),
    )


def _tiers(rate: Any) -> Tiers:
    if not hasattr(rate, "tiers"):
        return ((0, float(rate)),)
    return ((0, float(rate.base)), *((tier.start + 1, float(tier.price)) for tier in rate.tiers))


def _flat(per_input: float, per_output: float) -> Tariff:
    rate = ((0, per_input),)
    return Tariff(rate, ((0, per_output),), rate, rate)


def _rates(tiers: Tiers, input_tokens: int) -> list[float]:
    return [rate for start, rate in tiers if input_tokens >= start]
