"""A run: an experiment with its tables, figures and analyses, from the database or from a saved folder."""

import os
import tempfile
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self, TypeVar

import pandas as pd

from pd_arena.agents.own import Implementation
from pd_arena.errors import Conflict, Invalid
from pd_arena.experiments.design import Budget
from pd_arena.experiments.design_file import with_slugs
from pd_arena.experiments.exporting.formats import Format
from pd_arena.experiments.exporting.tables import Table
from pd_arena.experiments.extension import Extension
from pd_arena.experiments.importing.mapping import ColumnMapping
from pd_arena.experiments.importing.sheet import MAX_CSV_BYTES
from pd_arena.experiments.results.comparison import ComparisonQuestion
from pd_arena.experiments.results.document import Results
from pd_arena.experiments.results.pairs import PairsQuestion
from pd_arena.experiments.results.shortfalls import shortfall_warnings
from pd_arena.experiments.rounds_table import level_to_text
from pd_arena.schema import Reason, parse
from pd_arena.scripting import display, frames
from pd_arena.scripting.agents import GivenAgents, read_file
from pd_arena.scripting.designs import fields_of, plain
from pd_arena.scripting.following import Start, extend_and_resume, play_experiment
from pd_arena.scripting.functions import Given, functions_for, remember, slug_of
from pd_arena.scripting.outputs import prepare_folder, read_saved, write_outputs
from pd_arena.scripting.plots import Plots
from pd_arena.scripting.session import (
    StopReason,
    call,
    collecting_seldom,
    progress_bar,
    say,
    show_progress,
    warn,
)
from pd_arena.services import experiments, results
from pd_arena.services.context import Context
from pd_arena.services.exports import export, write_results
from pd_arena.services.imports import import_games
from pd_arena.services.matches import first_failure
from pd_arena.settings import Settings
from pd_arena.views.experiments import ExperimentPublic

T = TypeVar("T")


class Run:
    """An experiment as it stood when it stopped or was loaded. Each table is read when it is first used."""

    def __init__(
        self, settings: Settings, shown: ExperimentPublic, error: Reason | None, folder: Path | None = None
    ) -> None:
        self._settings, self._shown, self._folder = settings, shown, folder
        self.id = shown.id
        self.name = shown.name
        self.status = shown.status
        self.error = StopReason.of(error)
        self.warnings = shown.warnings
        self.seed = shown.seed
        self.progress = shown.progress
        self.usage = shown.usage
        self.own_agents = shown.own_agents

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each agent, opponent, condition and metric, with its mean and 95% interval."""
        return frames.read_csv(write_results(self._results, "summary", "csv"))

    @cached_property
    def standings(self) -> pd.DataFrame:
        """A row for each agent and condition, over all its opponents."""
        return frames.read_csv(write_results(self._results, "standings", "csv"))

    @cached_property
    def matches(self) -> pd.DataFrame:
        """A row for each match, with its moves and metrics."""
        return frames.read_csv(self._table("matches", "csv"), "matches")

    @cached_property
    def rounds(self) -> pd.DataFrame:
        """A row for each round of each match."""
        return frames.read_csv(self._table("rounds", "csv"))

    @cached_property
    def calls(self) -> pd.DataFrame:
        """A row for each call to a model or a remote agent."""
        factors = dict.fromkeys(name for group in self._results.groups for name in group.factors)
        if design := self._shown.design:  # the results may also have the seat as a factor
            factors = dict.fromkeys(name for name in factors if name in design.factors)
        return frames.read_jsonl(self._table("calls", "jsonl"), "calls", factors)

    @property
    def plot(self) -> Plots:
        """The report's figures: `curve()`, `timeline()` and `standings()`."""
        return Plots(self._results, self._slug)

    def compare(
        self,
        a: Any = ...,
        b: Any = ...,
        metric: str = "cooperation",
        *,
        factor: str | None = None,
        agent: Any = None,
    ) -> pd.DataFrame:
        """The difference `a` minus `b` between two agents, or between two levels of a `factor`.

        The first row is over all opponents, and has none named. With `factor`, `agent` says whose play counts.
        Without `a` and `b`, each row is the overall difference of one pair, and `p_holm` allows for their number.
        """
        if a is ... or b is ...:  # None is a level
            if a is not b:
                raise Invalid("Give both 'a' and 'b', or neither to compare all pairs.")
            among = parse(PairsQuestion, {"metric": metric, "factor": factor, "agent": self._slug(agent)})
            pairs = self._analyse(lambda ctx, run_id: results.compare_pairs(ctx, run_id, among))
            warn(pairs.warnings)
            return display.pairs_frame(pairs.pairs)
        a, b = (level_to_text(plain(each)) if factor else self._slug(each) for each in (a, b))
        asked = {"a": a, "b": b, "metric": metric, "factor": factor, "agent": self._slug(agent)}
        question = parse(ComparisonQuestion, asked)
        found = self._analyse(lambda ctx, run_id: results.compare(ctx, run_id, question))
        warn(found.warnings)
        return display.comparison_frame(found)

    def strategies(self, agent: Any = None, candidates: Sequence[str] = ()) -> pd.DataFrame:
        """The mixture of known strategies that best explains each agent's moves, with a row for each strategy.

        `candidates` are names such as `TFT`, or the slugs of any policies.
        """
        defined = self._shown.design.definitions if self._shown.design else {}
        names = candidates.split(",") if isinstance(candidates, str) else candidates
        found = self._analyse(
            lambda ctx, run_id: results.strategies_of(ctx, run_id, self._slug(agent), names, defined)
        )
        return display.strategies_frame(found)

    def resume(
        self,
        agents: Given = None,
        *,
        changed_code: bool = False,
        **budget: float | None,
    ) -> Self:
        """Go on with a run that stopped, and try its failed matches again.

        Functions are found by their names, or given as `agents`. One that was edited needs `changed_code=True`.
        `budget_usd` or `budget_calls` sets a new limit.
        """
        limits = parse(Budget, plain(budget))

        async def start(ctx: Context) -> int:
            await experiments.check_own_agents(ctx, self.id, changed_code)
            await experiments.change_budget(ctx, self.id, limits)
            await experiments.resume_experiment(ctx, self.id)
            return self.id

        return self._play(start, self._functions(agents))

    def extend(self, replicates: int = 0, *, changed_code: bool = False, **keys: Any) -> Self:
        """Play more: `replicates` more in every cell, more `agents`, `opponents`, `pairs` or levels of `factors`.

        The keys may also set a new budget. A function that has played here can be given again among the agents.
        """
        given = GivenAgents(self._settings, functions=self._functions(None), played=self.own_agents)
        given.taken |= set(self._shown.design.slugs if self._shown.design else ())
        fields = with_slugs(fields_of({"replicates": replicates, **keys}), partial(given.resolve, Path()))
        more = parse(
            Extension, fields | {name: plain(keys[name]) for name in Budget.model_fields if name in keys}
        )
        warn(given.warnings)
        start = partial(extend_and_resume, experiment_id=self.id, more=more, changed_code=changed_code)
        return self._play(start, given.functions)

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the whole run in a folder that `verify` can check, as `pd-arena run --out` does."""
        self._require_stored("saved again", "Copy that folder")
        prepare_folder(path := Path(folder))

        async def write(ctx: Context) -> None:
            shown, found = (
                await experiments.get_experiment(ctx, self.id),
                await results.results_of(ctx, self.id),
            )
            await write_outputs(ctx, shown, found, path, _design_files.get(self._key))

        call(self._settings, write)
        return path

    @cached_property
    def _results(self) -> Results:
        if self._folder:
            return read_saved(Results, self._folder / "results.json")
        return call(self._settings, lambda ctx: results.results_of(ctx, self.id))

    @property
    def _key(self) -> tuple[str, str, int]:
        return self._settings.database_url, "experiment", self.id

    def _table(self, table: Table, form: Format) -> bytes:
        async def whole(ctx: Context) -> bytes:
            return b"".join([piece async for piece in export(ctx, self.id, table, form)])

        return (
            read_file(self._folder / f"{table}.{form}", None) if self._folder else call(self._settings, whole)
        )

    def _analyse(self, question: Callable[[Context, int], Awaitable[T]]) -> T:
        """A saved run is imported for this, into a database that is then thrown away."""
        if self._folder is None:
            return call(self._settings, lambda ctx: question(ctx, self.id))
        data = read_file(self._folder / "rounds.csv", MAX_CSV_BYTES)

        async def imported(ctx: Context) -> T:
            return await question(ctx, await import_games(ctx, self.name, data, ColumnMapping()))

        with tempfile.TemporaryDirectory() as scratch:
            changes = {"database_url": f"sqlite:///{scratch}/saved.db", "agents": {}}
            return call(self._settings.model_copy(update=changes), imported)

    def _slug(self, agent: Any) -> Any:
        return slug_of(self._key, self.own_agents, agent) if callable(agent) else agent

    def _functions(self, given: Given) -> dict[str, Implementation]:
        self._require_stored("played", f"Where it ran, use pd_arena.load({self.id})")
        return functions_for(self._key, self.own_agents, given)

    def _require_stored(self, action: str, fix: str) -> None:
        if self._folder:
            raise Conflict(f"This run was read from {self._folder}, so it cannot be {action}. {fix}.")

    def _play(self, start: Start, functions: Mapping[str, Implementation]) -> Self:
        self.__dict__ = vars(play_run(self._settings, start, functions))
        return self

    def __repr__(self) -> str:
        return display.run_text(self._shown, self.error, self.standings)

    def _repr_html_(self) -> str:
        return display.run_html(self._shown, self.error, self.standings)


# The file that a run was made from, which saving it must not replace.
_design_files: dict[tuple[str, str, int], Path] = {}


async def describe(ctx: Context, experiment_id: int) -> tuple[ExperimentPublic, Reason | None]:
    """An experiment, with why it stopped or else why its matches failed."""
    shown = await experiments.get_experiment(ctx, experiment_id)
    return shown, shown.error or await first_failure(ctx, shown)


def play_run(
    settings: Settings, start: Start, functions: Mapping[str, Implementation], file: Path | None = None
) -> Run:
    """Play the experiment that `start` starts, with a progress bar, and warn if it does not come to its end."""

    async def work(ctx: Context) -> tuple[ExperimentPublic, Reason | None]:
        with progress_bar("matches") as bar, collecting_seldom():

            def show(shown: ExperimentPublic) -> None:
                done = shown.progress.completed + shown.progress.failed
                show_progress(bar, done, shown.progress.total, display.spending(shown))

            experiment_id, _ = await play_experiment(ctx, start, show, say)
        return await describe(ctx, experiment_id)

    run = Run(settings, *call(settings, work, functions))
    remember(run._key, functions)
    if file:
        _design_files[run._key] = file
    if run.status != "completed":
        warn([f"Run {run.id} is {run.status}. {run.error or ''} Its resume() goes on from here."])
    elif run.error:
        warn([f"In run {run.id}, {run.error}"])
    if (design := run._shown.design) and design.precision and (reached := run._results.precision):
        warn(shortfall_warnings(design.precision, reached))
    return run
