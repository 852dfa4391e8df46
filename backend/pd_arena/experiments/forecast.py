"""The money and time that a number of model calls will take. It knows nothing of games."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from pd_arena.agents.definition import ModelChoice
from pd_arena.errors import ArenaError
from pd_arena.llm.endpoints import split_model
from pd_arena.llm.parameters import always_thinks, output_cap
from pd_arena.llm.prices import Tariff, tariff_of
from pd_arena.schema import Public, Reason
from pd_arena.settings import Settings

# What is assumed of a model that has never answered here.
CHARACTERS_A_TOKEN = 3.3
PLAIN_REPLY_TOKENS = 80
THINKING_REPLY_TOKENS = 1000
SECONDS_TO_START = 0.8
TOKENS_A_SECOND = 70

# Prompts that differ by less than this say nothing about how tokens grow with length.
_LEAST_SPREAD = 15


@dataclass(frozen=True, slots=True)
class Demand:
    """Calls to one model, and the mean length of their prompts in characters."""

    model: ModelChoice
    calls: float
    characters: float


@dataclass(frozen=True, slots=True)
class CallSample:
    """One answered call from the log."""

    characters: int
    input_tokens: int | None
    output_tokens: int | None
    seconds: float
    thought: bool
    reask: bool | None  # None: it was another kind of call, and says nothing of how often these are repeated


@dataclass(frozen=True, slots=True)
class Habits:
    """What one call to a model takes."""

    recorded_calls: int
    fixed_tokens: float
    tokens_a_character: float
    output_tokens: float
    seconds: float
    reask_share: float = 0

    def input_tokens(self, characters: float) -> float:
        return max(1, self.fixed_tokens + self.tokens_a_character * characters)


class ModelForecast(Public):
    model: str
    calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None = Field(description="Null if the price is unknown.")
    max_cost_usd: float | None = Field(description="The cost if every reply ran to its token cap.")
    seconds_per_call: float
    basis: Literal["recorded", "assumed"] = Field(description="Where its tokens and latency come from.")
    recorded_calls: int = Field(description="How many of its latest calls the figures rest on.")


class Forecast(Public):
    """The calls, tokens, dollars and hours that some play is expected to take."""

    calls: int = Field(description="Without re-asks and retries.")
    input_tokens: int
    output_tokens: int
    cost_usd: float | None = Field(description="Null if the price of any model is unknown.")
    max_cost_usd: float | None = Field(description="The cost if every reply ran to its token cap.")
    hours: float
    models: list[ModelForecast]
    warnings: list[str]
    problem: str | None = Field(None, description="Why this server would refuse to start it, and the fix.")
    fault: Reason | None = Field(None, description="The same, with the field that it concerns.")

    def refuse(self, error: ArenaError) -> None:
        self.problem, self.fault = str(error), Reason.of(error)


def habits_of(choice: ModelChoice, samples: Sequence[CallSample]) -> Habits:
    """Predict a model's calls from its recorded ones, if any. Plain replies do not predict thinking ones."""
    thinks, cap = choice.reasoning_effort not in (None, "none"), output_cap(choice)
    alike = [each for each in samples if each.thought == thinks] or ([] if thinks else samples)
    output = min(cap, THINKING_REPLY_TOKENS if thinks or always_thinks(choice.model) else PLAIN_REPLY_TOKENS)
    fixed, slope = _token_line(samples)
    if not alike:
        return Habits(0, fixed, slope, output, SECONDS_TO_START + output / TOKENS_A_SECOND)
    said = [each.output_tokens for each in alike if each.output_tokens is not None]
    return Habits(
        len(alike),
        fixed,
        slope,
        statistics.fmean(min(each, choice.max_output_tokens or each) for each in said) if said else output,
        statistics.fmean(each.seconds for each in alike),
        statistics.fmean([each.reask for each in alike if each.reask is not None] or [0]),
    )


def _token_line(samples: Sequence[CallSample]) -> tuple[float, float]:
    """Input tokens as a line in the prompt's length, so that a short trial predicts a long game."""
    counted = [(each.characters, each.input_tokens) for each in samples if each.input_tokens is not None]
    slope = 1 / CHARACTERS_A_TOKEN
    if not counted:
        return 0, slope
    lengths, tokens = zip(*counted, strict=True)
    if statistics.pstdev(lengths) >= _LEAST_SPREAD:
        slope = min(max(statistics.linear_regression(lengths, tokens).slope, 0), 2)
    return statistics.fmean(tokens) - slope * statistics.fmean(lengths), slope


def forecast(
    settings: Settings,
    demands: Iterable[Demand],
    habits: Mapping[ModelChoice, Habits],
    least_seconds: float = 0,
) -> Forecast:
    """Add up the cost and time of calls. `least_seconds` is the time that they would take under no limits."""
    by_name: defaultdict[str, list[Demand]] = defaultdict(list)
    for demand in demands:
        if demand.calls:
            by_name[demand.model.model].append(demand)
    models = [_of_model(settings, name, wanted, habits) for name, wanted in by_name.items()]
    priced = all(each.cost_usd is not None for each in models)
    reasks = {name: habits[wanted[0].model].reask_share for name, wanted in by_name.items()}
    return Forecast(
        calls=round(sum(demand.calls for wanted in by_name.values() for demand in wanted)),
        input_tokens=sum(each.input_tokens for each in models),
        output_tokens=sum(each.output_tokens for each in models),
        cost_usd=round(sum(each.cost_usd or 0 for each in models), 9) if priced else None,
        max_cost_usd=round(sum(each.max_cost_usd or 0 for each in models), 9) if priced else None,
        hours=max(least_seconds, _seconds_under_limits(settings, models)) / 3600,
        models=models,
        warnings=[
            f"{share:.0%} of the recorded calls to {name} asked again for an answer. Such calls come on top."
            for name, share in reasks.items()
            if share >= 0.05
        ],
    )


def _of_model(
    settings: Settings, name: str, demands: list[Demand], habits: Mapping[ModelChoice, Habits]
) -> ModelForecast:
    provider, model = split_model(settings, name)
    tariff = tariff_of(settings, provider, model)
    calls = sent = said = seconds = cost = most = 0.0
    for demand in demands:
        habit = habits[demand.model]
        prompt = habit.input_tokens(demand.characters)
        calls += demand.calls
        sent += demand.calls * prompt
        said += demand.calls * habit.output_tokens
        seconds += demand.calls * habit.seconds
        if tariff:
            cap = max(output_cap(demand.model), habit.output_tokens)
            asked = tariff_of(settings, provider, model, demand.model.service_tier) or tariff
            cost += demand.calls * _cost(asked, prompt, habit.output_tokens)
            most += demand.calls * max(_cost(each, prompt, cap) for each in (asked, tariff))
    recorded = min(habits[demand.model].recorded_calls for demand in demands)
    return ModelForecast(
        model=name,
        calls=round(calls),
        input_tokens=round(sent),
        output_tokens=round(said),
        cost_usd=round(cost, 9) if tariff else None,
        max_cost_usd=round(most, 9) if tariff else None,
        seconds_per_call=seconds / calls,
        basis="recorded" if recorded else "assumed",
        recorded_calls=recorded,
    )


def _cost(tariff: Tariff, input_tokens: float, output_tokens: float) -> float:
    """Without the discount for cached prompts, which no provider promises."""
    per_input, per_output = (
        [rate for start, rate in tiers if input_tokens >= start][-1]
        for tiers in (tariff.input, tariff.output)
    )
    return (input_tokens * per_input + output_tokens * per_output) / 1e6


def _seconds_under_limits(settings: Settings, models: list[ModelForecast]) -> float:
    """Providers work side by side, so the slowest sets the time."""
    calls: Counter[str] = Counter()
    busy: defaultdict[str, float] = defaultdict(float)
    for each in models:
        provider = split_model(settings, each.model)[0]
        calls[provider] += each.calls
        busy[provider] += each.calls * each.seconds_per_call
    bounds = [seconds / settings.concurrency_of(provider) for provider, seconds in busy.items()]
    bounds += [60 * calls[name] / rate for name in calls if (rate := settings.calls_per_minute_of(name))]
    return max(bounds, default=0)
