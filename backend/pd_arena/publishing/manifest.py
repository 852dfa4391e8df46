"""What a saved run says of itself: its manifest, and its documents beside the tables."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any, NamedTuple

from pydantic import ConfigDict, Field

from pd_arena.agents.definition import AnyAgent
from pd_arena.agents.entrant import Entrant, Matchup
from pd_arena.experiments.design import MAX_CELLS, Calls, Design, Dollars
from pd_arena.experiments.elsewhere import Elsewhere
from pd_arena.game.moves import Seat
from pd_arena.game.rules import Game
from pd_arena.llm.prompts import standard_templates
from pd_arena.probes.questions import Finding, Script
from pd_arena.schema import IsText, Name, Public, Reason, Status

FORMAT = 1  # raise it when an older PD Arena would misread a folder

MANIFEST, EXPERIMENT, RESULTS = "manifest.json", "experiment.json", "results.json"
ROUNDS, MATCHES, CALLS = "rounds.csv", "matches.csv", "calls.jsonl"
SUMMARY, STANDINGS, REPORT = "summary.csv", "standings.csv", "report.html"
DESIGN, MEMORY, AUDIT = "design.yaml", "memory.jsonl", "audit.json"
PROBES, PROBE_CALLS = "probes.json", "probe_calls.jsonl"

REQUIRED = (EXPERIMENT, RESULTS, REPORT, ROUNDS, MATCHES, CALLS, SUMMARY, STANDINGS)
OPTIONAL = (DESIGN, MEMORY, AUDIT, PROBES, PROBE_CALLS)

Id = Annotated[int, Field(ge=0, lt=2**63)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Storable = Annotated[str, IsText]


class TablePlayers(Public):
    """The players and the game of a cell that came from a table of games, and so from no design."""

    a: Entrant
    b: Entrant
    game: Game


class SavedCell(Public):
    id: Id
    agent_a: str
    agent_b: str
    factors: dict[str, Any]
    replicates: Count
    templates: int | None = Field(description="Its place in the manifest's `templates`, if a model plays.")
    players: TablePlayers | None


class ReportedModel(Public):
    """A model that was asked for, and what answered."""

    provider: str
    model: str = Field(description="As asked for.")
    answered_by: str | None
    fingerprint: str | None
    calls: int


class Manifest(Public):
    """What a saved run holds, and what produced it."""

    format: int
    version: Name = Field(description="Of the PD Arena that saved it.")
    reader: int = Field(description="That PD Arena's reader. Each call names the one that read it.")
    files: dict[str, str] = Field(description="Each file's SHA-256.")
    models: list[ReportedModel]
    design: Design | None
    default_llm: Name | None
    agents: dict[Name, AnyAgent]
    templates: list[dict[str, str]]
    cells: list[SavedCell] = Field(max_length=MAX_CELLS)


class SavedExperiment(Public):
    """The fields of experiment.json that follow from nothing else. The others are kept to be compared."""

    model_config = ConfigDict(extra="allow")

    id: Id
    name: Storable
    status: Status
    error: Reason | None
    warnings: list[str]
    version: Name
    created_at: datetime
    budget_usd: Dollars | None
    budget_calls: Calls | None
    battery: Count | None = None
    room: bool = False
    elsewhere: Elsewhere | None = None


class SavedProbe(Public):
    id: Id
    status: Status
    error: Reason | None
    script: Script
    findings: dict[Count, Finding] = Field(description="By the question's number.")


class SavedMemory(Public):
    """An own agent's memory after a round, as JSON text. The one before it holds up to the round `since`."""

    match: Id
    seat: Seat
    round: Count
    since: Count
    value: Storable | None


class ModelKey(NamedTuple):
    provider: str
    model: str
    answered_by: str | None
    fingerprint: str | None


def reported_models(calls: Counter[ModelKey]) -> list[ReportedModel]:
    """The models that answered, from a count of answered calls."""
    in_order = sorted(calls, key=lambda key: [part or "" for part in key])
    return [ReportedModel(**key._asdict(), calls=calls[key]) for key in in_order]


def describe_cells(
    cells: Iterable[tuple[int, Matchup, int]], *, designed: bool
) -> tuple[list[SavedCell], list[dict[str, str]]]:
    """The manifest's cells and templates, from each cell's id, matchup and number of replicates."""
    saved: list[SavedCell] = []
    templates: list[dict[str, str]] = []
    places: dict[Game, int] = {}
    for cell_id, matchup, replicates in cells:
        a, b, game = matchup.a, matchup.b, matchup.game
        prompted = designed and bool(matchup.models)
        if prompted and game not in places:
            places[game] = _place_in(templates, dict(standard_templates(game)) | game.templates.given)
        saved.append(
            SavedCell(
                id=cell_id,
                agent_a=a.slug,
                agent_b=b.slug,
                factors=matchup.factors,
                replicates=replicates,
                templates=places[game] if prompted else None,
                players=None if designed else TablePlayers(a=a, b=b, game=game),
            )
        )
    return saved, templates


def _place_in(known: list[dict[str, str]], templates: dict[str, str]) -> int:
    if templates not in known:
        known.append(templates)
    return known.index(templates)
