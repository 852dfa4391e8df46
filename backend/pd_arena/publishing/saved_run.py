"""A saved run's cells and matches, laid out by its design."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from pd_arena import __version__
from pd_arena.agents.entrant import Matchup
from pd_arena.errors import Invalid
from pd_arena.experiments.expansion import cell_key, expand
from pd_arena.experiments.exporting.matches import StoredMatch
from pd_arena.experiments.factors import level_key
from pd_arena.experiments.results.cells import Cell
from pd_arena.publishing.files import read_document
from pd_arena.publishing.manifest import (
    EXPERIMENT,
    MANIFEST,
    MATCHES,
    PROBES,
    Manifest,
    SavedExperiment,
    SavedProbe,
)
from pd_arena.publishing.match_rows import read_matches
from pd_arena.publishing.verdict import Broken, Cause, shown


@dataclass(frozen=True, slots=True)
class RunCell:
    id: int
    matchup: Matchup
    replicates: int
    matches: list[StoredMatch]  # by replicate

    @property
    def analysed(self) -> Cell:
        each = self.matchup
        return Cell(self.id, each.a, each.b, each.game, each.factors, planned=self.replicates)


@dataclass(frozen=True, slots=True)
class SavedRun:
    folder: Path
    manifest: Manifest
    experiment: SavedExperiment
    cells: list[RunCell]
    probes: list[SavedProbe]

    @property
    def matches(self) -> list[StoredMatch]:
        return [match for cell in self.cells for match in cell.matches]

    @property
    def order(self) -> dict[str, int]:
        """Each match's place in the tables, by its id as text."""
        return {str(match.id): place for place, match in enumerate(self.matches)}

    @property
    def figures(self) -> Cause:
        """The cause of a difference in a figure."""
        return "changed" if self.manifest.version == __version__ else "version"


def seats_a_person(matchup: Matchup) -> bool:
    """Whether a person plays in a cell. In a saved run, only a room's cells do."""
    return matchup.a.traits.waits_for_person or matchup.b.traits.waits_for_person


def read_run(folder: Path, manifest: Manifest) -> SavedRun:
    """Read all but the rounds and the calls, which can be far larger than memory."""
    experiment = read_document(folder, EXPERIMENT, SavedExperiment)
    matches: defaultdict[int, list[StoredMatch]] = defaultdict(list)
    ids = set()
    for match in read_matches(folder):
        if match.id in ids:
            raise Broken(MATCHES, f"Match {match.id} is listed twice.")
        earlier = matches[match.cell]
        if earlier and earlier[-1].replicate >= match.replicate:
            raise Broken(MATCHES, f"Match {match.id} repeats a replicate of its cell, or is out of order.")
        ids.add(match.id)
        earlier.append(match)
    if not manifest.cells or len({cell.id for cell in manifest.cells}) < len(manifest.cells):
        raise Broken(MANIFEST, "Its cells are missing, or two of them have one id.")
    cells = [
        RunCell(cell.id, matchup, cell.replicates, matches.pop(cell.id, []))
        for cell, matchup in zip(manifest.cells, _matchups(manifest), strict=True)
    ]
    for cell_id, strays in matches.items():
        raise Broken(MATCHES, f"Match {strays[0].id} is of cell {cell_id}, which the manifest does not have.")
    probes = read_document(folder, PROBES, list[SavedProbe]) if PROBES in manifest.files else []
    return SavedRun(folder, manifest, experiment, cells, probes)


def _matchups(manifest: Manifest) -> list[Matchup]:
    design = manifest.design
    if design is None:
        known = [(cell.players, cell.factors) for cell in manifest.cells if cell.players]
        matchups = [Matchup(each.a, each.b, each.game, factors) for each, factors in known]
        from_table = not any(each.a.agent or each.b.agent for each in matchups)
        if len(known) < len(manifest.cells) or not (from_table or all(map(seats_a_person, matchups))):
            raise Broken(MANIFEST, "It has no design, and yet its games are not from a table or a room.")
        return matchups
    if design.seed is None:
        raise Broken(MANIFEST, "Its design has no seed.")
    for slug in set(design.agent_slugs.values()) - manifest.agents.keys():
        raise Broken(MANIFEST, f"Its design names the agent {shown(slug)}, which it does not define.")
    try:
        planned = expand(design, manifest.agents, manifest.default_llm or "none")
    except Invalid as error:
        raise Broken(MANIFEST, f"Its design cannot be played. {error}") from None
    by_key = {cell_key(each.a, each.b, each.factors): each for each in planned}
    matchups = []
    for cell in manifest.cells:
        if (matchup := by_key.pop((cell.agent_a, cell.agent_b, level_key(cell.factors)), None)) is None:
            raise Broken(MANIFEST, f"Cell {cell.id} is none of its design's, or repeats one.")
        matchups.append(matchup)
    for each in by_key.values():
        raise Broken(
            MANIFEST, f"It lacks its design's cell of {shown(each.a.slug)} and {shown(each.b.slug)}."
        )
    return matchups
