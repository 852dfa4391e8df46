"""Checking every match of a saved run, a page at a time, and summarising the matches for the results."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pd_arena.agents.entrant import Matchup
from pd_arena.analysis.catalogue import BY_NAME
from pd_arena.experiments.exporting.formats import csv_rows
from pd_arena.experiments.exporting.matches import StoredMatch, Turns, TurnsByMatch, matches_page, rounds_of
from pd_arena.experiments.exporting.tables import empty_pairing, schema_of, with_empty_pairings
from pd_arena.experiments.results.cells import Matches, SeatTurn
from pd_arena.experiments.results.stored import Digest, digest, join_digests
from pd_arena.experiments.rounds_table import FACTOR_PREFIX, level_from_text, level_to_text
from pd_arena.game.grid import Grid
from pd_arena.game.moves import SEATS
from pd_arena.game.players import PriorMatches
from pd_arena.publishing.answers import SavedAnswers
from pd_arena.publishing.call_log import CallLog, totals_of
from pd_arena.publishing.manifest import CALLS, MATCHES, ROUNDS
from pd_arena.publishing.match_rows import MatchTable, turns_in
from pd_arena.publishing.replay import is_taken_as_saved, replay_batch, replay_match
from pd_arena.publishing.saved_run import RunCell, SavedRun, seats_a_person
from pd_arena.publishing.size_checks import check_sizes
from pd_arena.publishing.table_checks import TableCheck
from pd_arena.publishing.verdict import Cause, Notes, Place, shown
from pd_arena.schema import ACTIVE, counted

_ROUNDS_A_PAGE = 10_000
_PLAYERS_NAMED = 5


class MatchChecks:
    """One pass over matches.csv and rounds.csv."""

    def __init__(self, run: SavedRun, calls: CallLog, notes: Notes) -> None:
        self._run, self._calls, self._notes, self._order = run, calls, notes, run.order
        matchups = [cell.matchup for cell in run.cells]
        self._schemas = {MATCHES: schema_of("matches", matchups), ROUNDS: schema_of("rounds", matchups)}
        self._tables = {name: MatchTable(run.folder, name) for name in self._schemas}
        self._checks = {
            name: TableCheck(name, table.header, self._schemas[name], notes, run.figures)
            for name, table in self._tables.items()
        }
        self._early_failures = {
            cell.id: sum(each.status == "failed" and not each.record for each in cell.matches)
            for cell in run.cells
        }
        self._empty = [
            empty_pairing(cell.id, cell.matchup, self._early_failures[cell.id])
            for cell in run.cells
            if not any(each.record for each in cell.matches)
        ]

    async def check_all(self) -> dict[int, Digest]:
        """Check the matches and their numbers, and give the summary of each cell as its matches should be."""
        _note_unchecked_players(self._run, self._notes)
        precision = self._run.manifest.design and self._run.manifest.design.precision
        parts: defaultdict[int, list[Digest]] = defaultdict(list)
        played: dict[int, Matches] = {}
        for cell in self._run.cells:
            _check_cell(self._run, cell, self._notes)
            longest = max([cell.matchup.game.likely_longest, *(len(each.record) for each in cell.matches)])
            size = _ROUNDS_A_PAGE // longest + 1
            all_matches: list[StoredMatch] = []
            all_turns: dict[int, Turns] = {}
            for start in range(0, len(cell.matches), size):
                matches, turns = await self._check_page(cell, cell.matches[start : start + size])
                parts[cell.id].append(digest([(cell.analysed, _as_played(cell, matches, turns))])[0][1])
                if precision:
                    all_matches += matches
                    all_turns |= turns if BY_NAME[precision.metric].group == "talk" else {}
            played[cell.id] = _as_played(cell, all_matches, all_turns)
        check_sizes(self._run, played, self._notes)
        for name, table in self._tables.items():
            for stray in table.finish():
                self._notes.differs(Place(name), f"Rows of match {shown(stray)} are extra or out of order.")
        for owner in self._calls.offsets:
            self._notes.differs(
                Place(CALLS, owner), "There are calls of this match, which made none or is missing."
            )
        return join_digests(parts)

    async def _check_page(
        self, cell: RunCell, saved: Sequence[StoredMatch]
    ) -> tuple[list[StoredMatch], TurnsByMatch]:
        matchup, design, notes = cell.matchup, self._run.manifest.design, self._notes
        rows = {match.id: self._tables[ROUNDS].take(match.id, self._order) for match in saved}
        turns: dict[int, Turns] = {}
        usage: dict[int, dict[str, Any]] = {}
        causes: dict[int, Cause] = {}
        if design and matchup.runs_in_batch:
            matches = replay_batch(matchup, design.seed or 0, saved)
        else:
            matches, columns = [], _call_columns(matchup)
            for match in saved:
                turns[match.id] = turns_in(self._tables[ROUNDS], rows[match.id][: len(match.record)])
                if design or seats_a_person(matchup):
                    calls = self._calls.take(match.id)
                    answers = SavedAnswers(
                        calls,
                        Place(CALLS, match.id),
                        notes,
                        saved_reader=self._run.manifest.reader,
                        columns=columns,
                    )
                    usage[match.id], causes[match.id] = totals_of(calls).usage, answers.cause
                    match, turns[match.id] = await replay_match(
                        matchup,
                        (design.seed or 0) if design else None,
                        match,
                        turns[match.id],
                        answers,
                        notes,
                    )
                matches.append(match)
        if design:  # only games from a table or a room have these
            matches = [replace(each, label=None, subject=None, subject_b=None) for each in matches]
        page = matches_page(self._schemas[MATCHES], matchup, matches, turns, usage)
        for match, row in zip(matches, csv_rows(self._schemas[MATCHES], page), strict=True):
            given = self._tables[MATCHES].take(match.id, self._order)
            self._checks[MATCHES].rows(Place(MATCHES, match.id), given, [row])
        page = rounds_of(self._schemas[ROUNDS], matchup, matches, turns, self._early_failures[cell.id])
        if page["round"] and self._empty:
            page, self._empty = with_empty_pairings(page, self._empty), []
        expected = csv_rows(self._schemas[ROUNDS], page)
        for match in matches:
            own, cause = list(itertools.islice(expected, len(match.record))), causes.get(match.id, "changed")
            self._checks[ROUNDS].rows(
                Place(ROUNDS, match.id), rows[match.id], own, numbered="round", of_replies=cause
            )
            notes.checked.rounds += len(own)
        notes.checked.matches += len(matches)
        return matches, turns


def _call_columns(matchup: Matchup) -> dict[str, dict[str, Any]]:
    levels = {
        FACTOR_PREFIX + name: level_from_text(level_to_text(each)) for name, each in matchup.factors.items()
    }
    return {
        seat: {"agent": each.slug, **levels} for seat, each in zip(SEATS, (matchup.a, matchup.b), strict=True)
    }


def _as_played(cell: RunCell, matches: Sequence[StoredMatch], turns: TurnsByMatch) -> Matches:
    by_rule = all(each.traits.runs_in_batch or each.simulated for each in (cell.matchup.a, cell.matchup.b))
    return Matches(
        Grid.of([each.record for each in matches]),
        [each.id for each in matches],
        [each.replicate for each in matches],
        statuses=[each.status for each in matches],
        subjects=[each.subject for each in matches],
        turns=[
            SeatTurn(key, *at, turn) for key, own in turns.items() if not by_rule for at, turn in own.items()
        ],
    )


def _check_cell(run: SavedRun, cell: RunCell, notes: Notes) -> None:
    """No match is missing or extra, and each was told of the earlier ones what they hold."""
    matchup, completed = cell.matchup, run.experiment.status == "completed"
    if run.manifest.design is None:
        return
    numbers = {match.replicate for match in cell.matches}
    # A stopped run has no gaps either, except where shards ended out of turn.
    due = cell.replicates if completed else 0 if matchup.runs_in_batch else max(numbers, default=0)
    present = sum(1 <= number <= min(due, cell.replicates) for number in numbers)
    if lacking := min(due, cell.replicates) - present:
        first = next(number for number in itertools.count(1) if number not in numbers)
        pairing = f"{shown(matchup.a.slug)} against {shown(matchup.b.slug)}"
        message = f"Cell {cell.id}, {pairing}, lacks {counted(lacking, 'match', 'matches')}, from replicate {first}."
        notes.differs(Place(MATCHES), message)
    told: list[PriorMatches | None] = [None]
    for match in cell.matches:
        place = Place(MATCHES, match.id)
        if not 1 <= match.replicate <= cell.replicates:
            notes.differs(
                place, f"It is replicate {match.replicate}, of a cell that has {cell.replicates:,}."
            )
        if match.status in ACTIVE or (completed and match.status == "paused"):
            notes.differs(place, f"It is {match.status}, in a run that is {run.experiment.status}.")
        if match.prior_matches not in told:
            notes.differs(place, "prior_matches is not what the replicates before it hold.")
        if matchup.game.identity == "persistent" and not matchup.runs_in_batch:
            # A match that failed and was tried again was not yet complete when the next began.
            after = (match.prior_matches or PriorMatches()).after(match.record.moves_a, match.record.moves_b)
            told = [match.prior_matches, *[after] * (match.status == "completed")]


def _note_unchecked_players(run: SavedRun, notes: Notes) -> None:
    if any(seats_a_person(cell.matchup) for cell in run.cells):
        notes.cannot_check("A room has no design, so its pairings and seeds are taken as they were saved.")
    elif run.manifest.design is None:
        notes.cannot_check("These games came from a table, so their moves are taken as they are given.")
        return
    seated = [
        each for cell in run.cells for each in (cell.matchup.a, cell.matchup.b) if is_taken_as_saved(each)
    ]
    for is_code, what in ((True, "comes from own code, which is never run here"), (False, "is a person's")):
        if slugs := list(dict.fromkeys(each.slug for each in seated if bool(each.own) == is_code)):
            more = f" and {len(slugs) - _PLAYERS_NAMED:,} more" * (len(slugs) > _PLAYERS_NAMED)
            notes.cannot_check(
                f"The play of {', '.join(map(shown, slugs[:_PLAYERS_NAMED]))}{more} {what}, so it is taken as it "
                "was saved. The noise on it, the opponents' moves and the figures are checked."
            )
