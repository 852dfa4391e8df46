"""Whether this server can reach, and put a price on, the models that agents name."""

import re
from collections.abc import Iterable, Iterator

from pd_arena.agents.definition import ModelChoice
from pd_arena.agents.entrant import Entrant, Matchup
from pd_arena.agents.file_models import ModelLine
from pd_arena.agents.files import AgentFile
from pd_arena.agents.yaml_reader import quoted
from pd_arena.errors import Invalid
from pd_arena.experiments.design import Budget
from pd_arena.llm.endpoints import (
    ProviderStatus,
    name_parts,
    provider_names,
    provider_statuses,
    require_ready,
)
from pd_arena.llm.parameters import why_uncallable
from pd_arena.llm.prices import price_of
from pd_arena.schema import suggest
from pd_arena.services.context import Context
from pd_arena.settings import Settings
from pd_arena.views.calls import provider_refusals

# What other tools call the providers that we have.
_OUR_NAMES = {
    **dict.fromkeys(("google", "google_genai", "google-genai", "vertex_ai", "models"), "gemini"),
    "ollama_chat": "ollama",
    "claude": "anthropic",
}
_OPENAI_MODEL = re.compile(r"gpt|chatgpt|o[0-9]|ft:|codex|davinci|babbage", re.IGNORECASE)


async def list_providers(ctx: Context) -> list[ProviderStatus]:
    """Which providers are set up, with any standing refusal of this server's key."""
    statuses = provider_statuses(ctx.settings)
    refusals = await ctx.db.read(provider_refusals, ctx.process_id, ctx.opened_at)
    for status in statuses:
        if refusal := refusals.get(status.name):
            status.refusal, status.hint = refusal, refusal.message
    return statuses


def file_warnings(settings: Settings, file: AgentFile) -> list[str]:
    """Those of a file's models that will not go where their author meant, then the file's other warnings."""
    known = provider_names(settings)
    of_models = [
        f"Agent {quoted(line.agent)}: the model {quoted(line.model)} on line {line.line} {doubt}"
        for line in file.models
        for doubt in _doubts(line, known)
    ]
    return [*of_models, *file.warnings]


def require_known_models(settings: Settings, entrants: Iterable[Entrant]) -> None:
    """Refuse an agent whose model no provider here has."""
    known = provider_names(settings)
    for each in entrants:
        if each.model and (fault := _fault(each.model.model, known)):
            raise Invalid(
                f"{quoted(each.name)} cannot play: its model {quoted(each.model.model)} {'. '.join(fault)}"
            )


def _fault(name: str, known: list[str]) -> tuple[str, str] | None:
    """Why no call can be made to a model, and the fix."""
    provider, model = name_parts(name)
    if provider in known:
        return None if model else ("names only a provider", f"Write it as {provider}/MODEL.")
    cause = f"needs {quoted(provider)}, which is not a known provider"
    if provider in _OUR_NAMES:
        return cause, f"Write it as {quoted(f'{_OUR_NAMES[provider]}/{model}')}."
    return cause, (
        f"{suggest(provider, known)} Use one of {', '.join(known)}, "
        "or name an OpenAI-compatible server in PD_ARENA_ENDPOINTS."
    ).lstrip()


def _doubts(line: ModelLine, known: list[str]) -> Iterator[str]:
    provider, model = name_parts(line.model)
    if fault := _fault(line.model, known):
        yield f"{fault[0]}, so the agent cannot play with it yet. {fault[1]}"
    elif provider == "openai" and line.address:
        key, number = line.address
        yield (
            f"would go to OpenAI, and will not reach the {quoted(key)} on line {number}. "
            f"Write it as {quoted(f'ollama/{model}')} for Ollama, or name its server in PD_ARENA_ENDPOINTS."
        )
    elif provider == "openai" and "/" not in line.model and not _OPENAI_MODEL.match(model):
        meant = "gemini" if model.lower().startswith("gemini-") else "ollama"
        yield (
            "names no provider, so it would go to OpenAI. "
            f"If it is not theirs, put its provider first, as in {quoted(f'{meant}/{model}')}."
        )


def require_providers(settings: Settings, matchups: Iterable[Matchup]) -> None:
    """Refuse play with a provider that is not set up, or with settings that a model cannot take."""
    uses = dict.fromkeys((model, matchup.game.tools) for matchup in matchups for model in matchup.models)
    for model, tools in uses:
        require_ready(settings, model)
        if fault := why_uncallable(model, tools=tools):
            raise Invalid(fault)


def require_still_known(
    settings: Settings, models: Iterable[ModelChoice], mend: str, field: str | None = None
) -> None:
    """Refuse a stored match's models if they are not set up here. The user cannot have misspelt them."""
    for choice in models:
        if name_parts(choice.model)[0] not in provider_names(settings):
            cause = f"This match was played by '{choice.model}', which is not set up here."
            raise Invalid(cause, field=field, advice=mend)


def model_names(matchups: Iterable[Matchup]) -> list[str]:
    return sorted({model.model for matchup in matchups for model in matchup.models})


def require_prices(settings: Settings, budget: Budget, matchups: list[Matchup]) -> None:
    """Refuse a budget in dollars for a model whose price is unknown."""
    for name in model_names(matchups) if budget.budget_usd is not None else []:
        if price_of(settings, name) is None:
            raise Invalid(
                f"The price of '{name}' is unknown, so a budget in dollars cannot be held. Give its dollars per "
                f'million tokens, as in PD_ARENA_PRICES={{"{name}": {{"input": 0.4, "output": 1.6}}}}.',
                field="budget_usd",
                advice="Or use budget_calls in place of budget_usd.",
            )
