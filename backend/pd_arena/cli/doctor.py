"""`pd-arena doctor`: what would keep a run from working, found at no cost."""

import asyncio
import os
import re
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from typing import Literal

from dotenv import dotenv_values
from rich.text import Text

from pd_arena.api.web import web_build
from pd_arena.cli.logs import start_logging
from pd_arena.cli.running import run_command
from pd_arena.cli.terminal import console, one_line, room, wrapped
from pd_arena.errors import ArenaError, Invalid
from pd_arena.llm.clients import Clients
from pd_arena.llm.endpoints import provider_names, provider_of, setup_fault, split_model
from pd_arena.llm.prices import price_of
from pd_arena.llm.providers.errors import ProviderError
from pd_arena.schema import suggest
from pd_arena.services.agents import list_agents
from pd_arena.services.context import Context, open_context
from pd_arena.services.health import describe_database, get_totals, living_workers, require_queue
from pd_arena.settings import Settings, load_settings, variables

_PATIENCE_SECONDS = 15
_SHORT_TOKEN = 16
_COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}

# By provider: the models that it lists, or None where it did not say.
Listings = dict[str, list[str] | None]


@dataclass(frozen=True, slots=True)
class Diagnosis:
    """One line of what `pd-arena doctor` prints."""

    level: Literal["ok", "note", "fault"]
    subject: str
    text: str


def doctor() -> None:
    async def command() -> int:
        out, faults, settings = console(), 0, load_settings()
        start_logging(settings)
        async for finding in examine(settings):
            text = one_line(f"{finding.subject}: {finding.text}")
            line = Text(wrapped(f"{finding.level:6}{text}", room(out), indent=6))
            line.stylize(_COLOURS[finding.level], 0, 6)
            out.print(line)
            faults += finding.level == "fault"
        out.print(f"\nFaults to fix: {faults}." if faults else "\nNo fault was found.")
        return 1 if faults else 0

    run_command(command())


async def examine(settings: Settings) -> AsyncIterator[Diagnosis]:
    """Check the set-up, one subject at a time."""
    for finding in _installation(settings):
        yield finding
    users = {settings.default_llm: ["PD_ARENA_DEFAULT_LLM"]}
    try:
        async with open_context(settings) as ctx:
            yield Diagnosis("ok", "Database", describe_database(ctx))
            if not ctx.is_sqlite:
                yield await _scheduler(ctx)
            yield await _workers(ctx)
            for agent in await list_agents(ctx):
                if agent.own_model:
                    users.setdefault(agent.own_model, []).append(agent.slug)
    except ArenaError as error:
        yield Diagnosis("fault", "Database", str(error))
    listings: Listings = {}
    for finding in await _providers(settings, listings):
        yield finding
    for model, named_by in users.items():
        for finding in _model(settings, model, named_by, listings):
            yield finding


def _installation(settings: Settings) -> Iterator[Diagnosis]:
    known = {name.lower(): name for name in variables()}
    for name in sorted({*os.environ, *dotenv_values(".env", encoding="utf-8-sig")}):
        if name.upper().startswith("PD_ARENA_") and name.lower() not in known:
            hint = re.sub("'.*'", lambda found: found[0].upper(), suggest(name, known))
            yield Diagnosis("note", "Settings", f"{name} is not a setting, so it has no effect.{hint}")
    if web_build(settings):
        yield Diagnosis("ok", "Web app", "It is built.")
    elif settings.web_dir:
        yield Diagnosis("fault", "Web app", "PD_ARENA_WEB_DIR holds no index.html. Correct it, or remove it.")
    else:
        yield Diagnosis("note", "Web app", "It is not built. Run `make install` in the checkout.")
    if settings.token is None:
        yield Diagnosis("ok", "Access", "There is no token, so only this machine is served.")
    elif len(settings.token.get_secret_value()) < _SHORT_TOKEN:
        yield Diagnosis(
            "note", "Access", f"PD_ARENA_TOKEN could be guessed. Use {_SHORT_TOKEN} characters or more."
        )
    else:
        who = "Anyone may watch, and changes need" if settings.spectators else "The API needs"
        yield Diagnosis("ok", "Access", f"{who} the token.")


async def _scheduler(ctx: Context) -> Diagnosis:
    try:
        await require_queue(ctx)
    except ArenaError as error:
        return Diagnosis("fault", "Scheduler", str(error))
    return Diagnosis("ok", "Scheduler", "Its tables are in the schema dbos.")


async def _workers(ctx: Context) -> Diagnosis:
    living, jobs = await living_workers(ctx), (await get_totals(ctx)).jobs
    if living := [worker for worker in living if worker.shared or jobs["playing"]]:
        text = f"{len(living)} alive; {jobs['playing']:.0f} jobs playing, {jobs['waiting']:.0f} waiting."
        return Diagnosis("ok", "Workers", text)
    if any(jobs.values()):
        return Diagnosis("note", "Workers", "Work is waiting and none is alive. Start `pd-arena serve`.")
    return Diagnosis("ok", "Workers", "None is alive, and no work is waiting.")


async def _providers(settings: Settings, listings: Listings) -> list[Diagnosis]:
    """Only those that the operator has set up are contacted."""
    patience = min(settings.call_timeout_seconds, _PATIENCE_SECONDS)
    clients = Clients(settings.model_copy(update={"call_timeout_seconds": patience}))

    async def ask(name: str) -> Diagnosis:
        subject, listings[name] = f"Provider {name}", None
        try:
            listings[name] = listed = await clients.list_models(name)
        except ProviderError as error:
            if error.code == "unknown_model":
                return Diagnosis("note", subject, "It has no list of models (HTTP 404). Check its address.")
            return Diagnosis("note" if error.kind == "rate_limit" else "fault", subject, error.message)
        return Diagnosis("ok", subject, f"It answers, and lists {len(listed)} models.")

    names = [name for name in provider_names(settings) if provider_of(settings, name).configured]
    try:
        findings = await asyncio.gather(*map(ask, names))
    finally:
        await clients.aclose()
    return findings or [
        Diagnosis("note", "Providers", "None is set up. Policies and simulated personas can play.")
    ]


def _model(settings: Settings, name: str, named_by: list[str], listings: Listings) -> Iterator[Diagnosis]:
    subject = f"Model {name} ({', '.join(named_by[:5])}{', ...' * (len(named_by) > 5)})"
    try:
        provider, model = split_model(settings, name)
    except Invalid as error:
        yield Diagnosis("fault", subject, str(error))
        return
    if provider not in listings:
        fault = setup_fault(provider_of(settings, provider))
        chosen = "default_llm" in settings.model_fields_set and name == settings.default_llm
        unasked = "It was not looked up. Set OLLAMA_BASE_URL to have that done."
        yield Diagnosis("fault" if fault and chosen else "note", subject, fault or unasked)
        return
    if (listed := listings[provider]) is not None:
        if _is_listed(model, listed):
            yield Diagnosis("ok", subject, f"{provider} lists it.")
        elif len(listed) == 1 and provider != "ollama":  # such a server often answers to any name
            yield Diagnosis("note", subject, f"{provider} lists only '{listed[0]}'.")
        else:
            hint = suggest(model, listed) or " Check its name."
            yield Diagnosis("fault", subject, f"{provider} does not list it.{hint}")
    if price := price_of(settings, name):
        yield Diagnosis("ok", subject, f"${price.input:g} in and ${price.output:g} out, per million tokens.")
    else:
        yield Diagnosis(
            "note", subject, "Its price is unknown. To use budget_usd, add it to PD_ARENA_PRICES."
        )


def _is_listed(model: str, listed: list[str]) -> bool:
    """Gemini lists a prefix, Anthropic a date and Ollama a tag; OpenRouter takes variants that it omits."""
    plain = {re.sub(r"^models/|-\d{8}$|:latest$", "", name) for name in listed}
    return model in listed or model in plain or re.sub(":(nitro|floor|online)$", "", model) in listed
