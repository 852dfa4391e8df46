"""Old import paths and names, which keep working with a `DeprecationWarning`."""

import functools
import importlib
import inspect
import sys
import warnings
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

# By old module: the modules that now hold its names, then `old=new` for each name that changed.
MOVED = {
    "agents.file_models": "agents.file_models Written=FileEntry",
    "agents.model_choice": "agents.definition",
    "analysis.sfem": "analysis.sfem Estimate=MixtureEstimate",
    "api.dependencies": "api.dependencies TheLab=Ctx",
    "api.inquiry_routes": "api.routes.probes add_inquiry_routes=add_probe_routes",
    "api.routes.checks": "api.routes.probes",
    "api.routes.library": "api.routes.agents",
    "api.routes.recorded": "api.routes.matches",
    "api.routes.responses": "api.routes.best_response",
    "calls.passes": "calls.queue",
    "cli.agent_files": "cli.agent_files scripting.agents read_yaml_file=read_file",
    "cli.doctor": "cli.doctor Finding=Diagnosis",
    "cli.inquiries": "cli.probes inquire=probe_or_check",
    "cli.outputs": "scripting.outputs",
    "cli.running": "cli.running command_lab=command_context own_lab=own_context",
    "cli.terminal": "schema count=counted",
    "db.deferred": "db.rows",
    "db.tables.games": "db.tables.games Match=MatchRow",
    "experiments.expansion": "agents.entrant",
    "experiments.forecast": "experiments.forecast Sample=CallSample",
    "experiments.importing.settings": "experiments.importing.settings Player=ImportedPlayer",
    "experiments.importing.sheet": "experiments.importing.readers Sheet=CsvSheet",
    "experiments.inquiries": "probes",
    "experiments.inquiries.comprehension": "probes.comprehension",
    "experiments.inquiries.distilling": "probes.distilling Likeness=NearbyStrategy",
    "experiments.inquiries.fidelity": "probes.fidelity",
    "experiments.inquiries.probing": "probes.situations Situation=ProbeSituation",
    "experiments.inquiries.questions": "probes.questions",
    "experiments.inquiries.requests": "probes.requests",
    "experiments.report.figures": "experiments.report.svg_paths experiments.panels",
    "experiments.results.comparison": "experiments.results.comparison Question=ComparisonQuestion",
    "experiments.results.document": "experiments.results.document Player=ResultsPlayer",
    "experiments.results.layout": "experiments.results.layout Condition=ConditionCells Layout=ResultsLayout",
    "experiments.results.parcels": "experiments.results.match_pages Parcel=MatchPage",
    "experiments.results.parts": "experiments.results.parts Written=WrittenPart",
    "experiments.results.pools": "experiments.results.pools Sample=PoolSample",
    "game.acquaintance": "game.players Acquaintance=PriorMatches",
    "game.machine": "game.policies",
    "game.payoffs": "game.rules",
    "game.record": "game.moves",
    "game.referee": "game.play",
    "game.talk": "game.play game.players",
    "game.templates": "llm.prompts",
    "game.treatments": "game.rules",
    "llm.asking": "llm.conversation",
    "llm.failures": "llm.providers.errors calls.failures Complaint=ErrorBody complaint_in=read_error_body",
    "llm.reading.bare": "llm.reading.claims",
    "llm.reading.phrases": "llm.reading.words",
    "llm.reading.structure": "llm.reading.sentences",
    "llm.reading.surface": "llm.reading.words",
    "llm.reading.verdict": "llm.reading.moves",
    "llm.reading.vocabulary": "llm.reading.words",
    "llm.scrub": "llm.providers.base",
    "llm.treatments": "llm",
    "llm.treatments.chat": "llm.chat",
    "llm.treatments.framing": "llm.prompt_parts llm.variables",
    "llm.treatments.memory": "llm.prompt_parts llm.variables",
    "llm.treatments.tools": "llm.tools",
    "llm.wires": "llm.providers",
    "llm.wires.anthropic": "llm.providers.anthropic AnthropicWire=AnthropicClient",
    "llm.wires.base": "llm.providers.base Wire=ProviderClient",
    "llm.wires.openai": "llm.providers.openai OpenAIWire=OpenAIClient",
    "publishing.call_log": "publishing.call_log Totals=CallTotals",
    "publishing.verdict": "schema some=counted",
    "rooms.plan": "rooms.plan Plan=RoomPlan",
    "rooms.standings": "rooms.standings Side=StudentSide",
    "runtime": "services",
    "runtime.estimates": "services.estimates services.presets",
    "runtime.experiments": "services.experiments services.plans services.providers",
    "runtime.exports": "services.exports",
    "runtime.forks": "services.forks",
    "runtime.imports": "services.imports",
    "runtime.inquiries": "services.probes services.distilled_copies change_inquiry_budget=change_probe_budget "
    "estimate_inquiry=estimate_probe start_inquiry=start_probe",
    "runtime.lab": "services.context Lab=Context open_lab=open_context",
    "runtime.matches": "services.matches services.providers",
    "runtime.pool": "services.pool Pool=ProcessPool",
    "runtime.presets": "services.presets",
    "runtime.rehearsal": "services.agent_preview services.probes probes.questions probes.requests views.probes "
    "chat=chat_with",
    "runtime.responses": "services.best_response",
    "runtime.results": "services.results services.reports",
    "runtime.roster": "services.agents",
    "runtime.shift": "jobs.status game.play Shift=RunningJob",
    "runtime.streams": "services.streams",
    "runtime.summaries": "services.summaries",
    "runtime.worker": "worker.worker",
    "scripting.probes": "scripting.probes Probe=ProbeResult",
    "scripting.session": "scripting.session Failure=StopReason",
    "services.results": "services.reports",
    "services.rooms.matches": "services.rooms.matches Pairing=RoomPairing",
    "store": "db",
    "store.agents": "services.agents views.agents seed_agents=insert_default_agents "
    "add_from_library=insert_from_library add_agents=insert_agents delete_agent=remove_agent "
    "edit_agent=update_agent get_agent=find_agent",
    "store.bulk": "db.rows",
    "store.database": "db.database",
    "store.dealing": "jobs.scheduling advance=schedule",
    "store.engine": "db.engine services.health",
    "store.experiments": "services.experiments services.plans services.designs views.experiments "
    "delete_experiment=remove_experiment "
    "add_experiment=insert_experiment Plan=ExperimentPlan cancel_experiment=mark_cancelled "
    "pause_experiment=mark_paused resume_experiment=mark_resumed",
    "store.exports": "services.exports",
    "store.feed": "db.notifications db.database",
    "store.forecasts": "services.estimates",
    "store.forks": "services.forks add_fork=insert_fork",
    "store.halting": "jobs.status stop_inquiry=stop_probe halt=stop_owner Halt=Stop",
    "store.human_moves": "services.matches worker.players give_move=save_move",
    "store.imports": "services.imports add_import=insert_import",
    "store.inquiries": "services.probes worker.probes views.probes services.distilled_copies "
    "begin_inquiry=begin_probe add_inquiry=insert_probe get_inquiry=find_probe set_inquiry_budget=set_budget "
    "resume_inquiry=mark_resumed interrupt_inquiry=mark_stopped complete_inquiry=complete_probe "
    "delete_inquiry=remove_probe",
    "store.interventions": "db.tables.interventions",
    "store.jobs": "jobs.status standing=check_fence",
    "store.ledgers": "calls.budgets calls.failures calls.log",
    "store.matches": "services.matches services.removal db.tables.games views.matches get_match=find_match "
    "add_match=insert_match stop_match=mark_stopped delete_match=remove_match resume_match=mark_resumed",
    "store.migrate": "db.migrate",
    "store.migrations": "db.migrations",
    "store.migrations.new": "db.migrations.new",
    "store.parcels": "views.match_pages",
    "store.playing": "worker.matches calls.log Table=MatchState",
    "store.presence": "jobs.heartbeat Presence=Heartbeat",
    "store.recorded": "services.recorded",
    "store.releasing": "worker.takeover",
    "store.results": "services.summaries services.results",
    "store.rows": "db.rows schema",
    "store.shards": "worker.shards",
    "store.status": "schema",
    "store.tables": "db.tables",
    "store.tables.agents": "db.tables.agents",
    "store.tables.calls": "db.tables.calls Provider=ProviderRow",
    "store.tables.columns": "db.tables.columns",
    "store.tables.games": "db.tables.games Cell=CellRow Match=MatchRow",
    "store.tables.inquiries": "db.tables.probes Inquiry=Probe",
    "store.tables.summaries": "db.tables.summaries",
    "store.tables.work": "db.tables.work",
    "store.totals": "services.health",
    "store.views": "views",
    "store.views.agents": "views.agents",
    "store.views.calls": "views.calls views.matches",
    "store.views.experiments": "views.experiments",
    "store.views.inquiries": "views.probes list_inquiries=list_probes list_inquiry_calls=list_probe_calls",
    "store.views.match_lists": "views.match_lists",
    "store.views.matches": "views.matches",
    "store.views.profiles": "views.profiles",
    "store.views.rounds": "views.rounds Stretch=RoundsRead",
    # In these, only the names of arguments changed.
    "cli.watching": "",
    **{f"api.routes.{name}": "" for name in ("agents", "experiments", "exports", "imports", "matches")},
    **{f"api.routes.{name}": "" for name in ("planning", "probes", "results", "session", "system")},
}
_ARGUMENTS = {
    "lab": "ctx",
    "home": "pinned_worker",
    "inquiry_id": "probe_id",
    "inquiry": "probe",
    "parcels": "pages",
}
_PACKAGE = "pd_arena."


class OldPaths:
    """Finds and loads the modules in `MOVED`. One that still exists only gains its old names and arguments."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not name.startswith(_PACKAGE) or name.removeprefix(_PACKAGE) not in MOVED:
            return None
        real = PathFinder.find_spec(name, path)
        if real is None or real.origin is None:  # no origin: a folder that holds only stale bytecode
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        real.loader_state, real.loader = real.loader, self  # type: ignore[assignment]
        return real

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        spec, words = module.__spec__, MOVED[module.__name__.removeprefix(_PACKAGE)].split()
        places = [_PACKAGE + word for word in words if "=" not in word]
        renamed = dict(word.split("=") for word in words if "=" in word)
        if spec and spec.loader_state:
            module.__loader__ = spec.loader = spec.loader_state
            spec.loader_state.exec_module(module)
            for name, function in inspect.getmembers(module, inspect.isfunction):
                if function.__module__ == module.__name__ and name[0] != "_":
                    setattr(module, name, _with_old_arguments(function))
        else:
            warnings.warn(
                f"{module.__name__} has moved to {', '.join(places)}.", DeprecationWarning, stacklevel=2
            )
            public = {
                name for place in places for name in vars(importlib.import_module(place)) if name[0] != "_"
            }
            vars(module)["__all__"] = sorted(public | renamed.keys())
        vars(module)["__getattr__"] = functools.partial(_find, module.__name__, places, renamed)


def _find(old: str, places: list[str], renamed: dict[str, str], name: str) -> Any:
    new = renamed.get(name, name)
    for place in (
        places if not name.startswith("__") and f"{old.removeprefix(_PACKAGE)}.{name}" not in MOVED else ()
    ):
        if new in (names := vars(importlib.import_module(place))):
            warnings.warn(f"{old}.{name} is now {place}.{new}.", DeprecationWarning, stacklevel=2)
            return _with_old_arguments(names[new]) if inspect.isfunction(names[new]) else names[new]
    raise AttributeError(f"module '{old}' has no attribute '{name}'")


def _with_old_arguments(function: Any) -> Any:
    takes = inspect.signature(function).parameters
    changed = {old: new for old, new in _ARGUMENTS.items() if new in takes}

    @functools.wraps(function)
    def call(*args: Any, **named: Any) -> Any:
        return function(*args, **{changed.get(name, name): value for name, value in named.items()})

    return call if changed else function


def install() -> None:
    sys.meta_path.insert(0, OldPaths())
