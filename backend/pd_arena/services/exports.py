"""An experiment's tables, read a page at a time so that no transaction waits for a download."""

import asyncio
import io
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from typing import Any, TypeVar, cast

from sqlmodel import Session, col, func, select
from sqlmodel.sql.expression import Select

from pd_arena.db.rows import get
from pd_arena.db.tables.calls import Call
from pd_arena.db.tables.games import CellRow, Experiment, MatchRow, TurnRow
from pd_arena.errors import Conflict
from pd_arena.experiments.exporting.formats import Format, Page, Schema, open_writer
from pd_arena.experiments.exporting.matches import (
    StoredMatch,
    TurnsByMatch,
    error_values,
    matches_page,
    rounds_of,
)
from pd_arena.experiments.exporting.redaction import Redactor, redactor_of
from pd_arena.experiments.exporting.summaries import table_of
from pd_arena.experiments.exporting.tables import (
    Table,
    as_json,
    cell_values,
    empty_pairing,
    page_of,
    reply_values,
    schema_of,
    with_empty_pairings,
)
from pd_arena.experiments.results.document import Results
from pd_arena.game.moves import Seat
from pd_arena.game.players import Turn
from pd_arena.llm.providers.base import Scrubber
from pd_arena.services.context import Context
from pd_arena.services.results import results_table
from pd_arena.views.calls import CALLS_A_FETCH, usage_by_owner
from pd_arena.views.experiments import cells_of
from pd_arena.views.matches import find_match, is_secret

_ROUNDS_A_PAGE = 5_000
_MATCHES_A_PAGE = 200
_CALLS_A_PAGE = 200
_CHARACTERS_A_PAGE = 1_000_000  # of calls; writing a page takes some ten times as many bytes

K = TypeVar("K")


# Where the last page ended: the index of a cell and a replicate in it, or 0 and a call's id.
Cursor = tuple[int, int]
START: Cursor = (0, 0)
_NO_SECRETS = Redactor(Scrubber(()))


@dataclass(frozen=True, slots=True)
class Export:
    """What is fixed when an export starts. Cells added later are not in it."""

    experiment: Experiment
    table: Table
    schema: Schema
    cells: list[CellRow]
    # By cell: matches that failed with no round, and so have no row in `rounds`.
    early_failures: dict[int, int]
    empty: list[CellRow]  # those with no round at all
    redactor: Redactor = _NO_SECRETS


def begin_export(session: Session, experiment_id: int, table: Table) -> Export:
    experiment, cells = get(session, Experiment, experiment_id), cells_of(session, experiment_id)
    early = select(MatchRow.cell_id, func.count()).join(CellRow, col(CellRow.id) == MatchRow.cell_id)
    early = early.where(
        CellRow.experiment_id == experiment_id, MatchRow.status == "failed", MatchRow.rounds_played == 0
    )
    failures = dict(session.exec(early.group_by(col(MatchRow.cell_id))).all())
    played = select(MatchRow.id).where(MatchRow.cell_id == CellRow.id, MatchRow.rounds_played > 0).exists()
    empty = session.exec(
        select(CellRow).where(CellRow.experiment_id == experiment_id, ~played).order_by(col(CellRow.id))
    )
    return Export(
        experiment, table, schema_of(table, [cell.matchup for cell in cells]), cells, failures, list(empty)
    )


def read_page(session: Session, export: Export, cursor: Cursor) -> tuple[Page, Cursor] | None:
    """The next page of an export and the cursor after it, or None at the end."""
    # If it was deleted meanwhile, the file must not look whole.
    get(session, Experiment, export.experiment.id)
    if export.table == "calls":
        return _calls(session, export, cursor[1])
    size = _ROUNDS_A_PAGE if export.table == "rounds" else 20 * _ROUNDS_A_PAGE
    rows_of = _rounds if export.table == "rounds" else _matches
    first, after = cursor
    for index in range(first, len(export.cells)):
        cell = export.cells[index]
        query = select(MatchRow).where(
            MatchRow.cell_id == cell.id, MatchRow.replicate > (after if index == first else 0)
        )
        if export.table == "rounds":
            query = query.where(MatchRow.rounds_played > 0)
        limit = min(int(size / cell.game.expected_rounds) + 1, _MATCHES_A_PAGE)
        if matches := session.exec(query.order_by(col(MatchRow.replicate)).limit(limit)).all():
            page = rows_of(session, export, cell, matches)
            if export.table == "rounds" and cursor == START:
                empty = [
                    empty_pairing(c.id, c.matchup, export.early_failures.get(c.id, 0)) for c in export.empty
                ]
                page = with_empty_pairings(page, empty)
            return page, (index, matches[-1].replicate)
    return None


def _stored(match: MatchRow, redactor: Redactor) -> StoredMatch:
    return StoredMatch(
        **{name: getattr(match, name) for name in ("id", "replicate", "seed", "status", "record")},
        **{name: getattr(match, name) for name in ("label", "subject", "subject_b")},
        cell=match.cell_id,
        error=redactor.reason(match.error),
        prior_matches=match.acquaintance,
    )


def _turns(session: Session, cell: CellRow, matches: Sequence[MatchRow], redactor: Redactor) -> TurnsByMatch:
    turns: dict[int, dict[tuple[int, Seat], Turn]] = defaultdict(dict)
    chosen = select(TurnRow).where(col(TurnRow.match_id).in_([match.id for match in matches]))
    for row in session.exec(chosen):
        turn, seat = row.turn, cast(Seat, row.seat)
        if turn.reasoning and cell.entrant(seat).traits.runs_in_thread:  # a reply was cleaned as it came
            turn.reasoning = redactor.text(turn.reasoning)
        turns[row.match_id][row.round, seat] = turn
    return turns


def _rounds(session: Session, export: Export, cell: CellRow, matches: Sequence[MatchRow]) -> Page:
    early_failures = export.early_failures.get(cell.id, 0)
    return _round_rows(session, export.schema, cell, matches, early_failures, export.redactor)


def _round_rows(
    session: Session,
    schema: Schema,
    cell: CellRow,
    matches: Sequence[MatchRow],
    early_failures: int,
    redactor: Redactor,
) -> Page:
    stored, turns = [_stored(match, redactor) for match in matches], _turns(session, cell, matches, redactor)
    return rounds_of(schema, cell.matchup, stored, turns, early_failures)


def _matches(session: Session, export: Export, cell: CellRow, matches: Sequence[MatchRow]) -> Page:
    stored = [_stored(match, export.redactor) for match in matches]
    turns = _turns(session, cell, matches, export.redactor) if cell.game.chat or cell.game.tools else {}
    usage, _ = usage_by_owner(session, "match", [match.id for match in matches])
    return matches_page(
        export.schema, cell.matchup, stored, turns, {key: dict(each) for key, each in usage.items()}
    )


def _calls(session: Session, export: Export, after: int) -> tuple[Page, Cursor] | None:
    query = select(Call, MatchRow.cell_id).join(MatchRow, col(MatchRow.id) == Call.owner_id)
    query = query.where(Call.ledger_id == export.experiment.ledger_id, Call.owner_kind == "match")
    cells = {cell.id: cell for cell in export.cells}
    query = query.where(MatchRow.cell_id <= max(cells, default=0))  # cells added since have higher ids
    rows = call_rows(session, query, after, lambda key: cell_values(cells[key].matchup), export.redactor)
    return (page_of(export.schema, rows), (0, rows[-1]["call"])) if rows else None


def call_rows(
    session: Session,
    query: Select[Call, K],
    after: int,
    shared: Callable[[K], dict[str, Any]],
    redactor: Redactor,
) -> list[dict[str, Any]]:
    """The next page of a query's calls after an id. Each comes with a key, which `shared` turns into columns."""
    query = query.where(Call.id > after).order_by(col(Call.id)).limit(_CALLS_A_PAGE)
    rows, characters, columns = [], 0, cache(shared)
    with closing(session.exec(query.execution_options(yield_per=CALLS_A_FETCH))) as found:
        for call, key in found:
            rows.append(row := call_row(call, columns(key), redactor))
            characters += sum(len(value) for value in row.values() if isinstance(value, str))
            if characters >= _CHARACTERS_A_PAGE:
                break
    return rows


def call_row(call: Call, shared: dict[str, Any], redactor: Redactor) -> dict[str, Any]:
    """A call's row in the calls table. `shared` has the columns of its cell, or its probe's `agent_a`."""
    row = {**shared, **dict(call), **error_values(redactor.reason(call.error))}
    row |= {
        "call": call.id,
        "match" if call.owner_kind == "match" else "probe": call.owner_id,
        "agent": shared[f"agent_{call.seat}"],
        "sent_at": datetime.fromtimestamp(call.sent_at, UTC).isoformat(timespec="milliseconds"),
        "refused_parameters": as_json(call.refused_parameters),
        "request": as_json(redactor.request(call.provider, call.sent_request)),
    }
    if reply := call.reply:
        row |= reply_values(reply)
        row |= {"tool_calls": as_json(row["tool_calls"]), "raw": as_json(reply.raw)}
    if reading := call.reading:
        row |= {"read_as": reading.value, "read_by": reading.rule}
        row |= {"read_from": reading.quote, "reader": reading.reader}
    return row


async def export(ctx: Context, experiment_id: int, table: Table, format: Format) -> AsyncIterator[bytes]:
    """One table of an experiment as a file, in pieces. Any error is raised before the first."""
    if table in ("summary", "standings"):
        async for piece in results_table(ctx, experiment_id, table, format):
            yield piece
        return
    begun = replace(await ctx.db.read(begin_export, experiment_id, table), redactor=redactor_of(ctx.settings))
    writer = await asyncio.to_thread(open_writer, format, begun.schema)
    cursor = START
    while found := await ctx.db.read(read_page, begun, cursor):
        page, cursor = found
        yield await asyncio.to_thread(writer.write, page)
    yield await asyncio.to_thread(writer.finish)


def write_results(results: Results, table: Table, format: Format) -> bytes:
    """The summary or the standings as a file."""
    return _whole(format, *table_of(results, table))


async def export_match(ctx: Context, match_id: int, table: Table, format: Format) -> bytes:
    """One match's rounds or calls as a file."""
    return await ctx.db.read(_write_match, match_id, table, format, redactor_of(ctx.settings))


def _write_match(session: Session, match_id: int, table: Table, format: Format, redactor: Redactor) -> bytes:
    match, cell = find_match(session, match_id)
    if is_secret(match, cell):
        raise Conflict(f"A person is still playing match {match_id}. Finish or cancel it first.")
    schema = schema_of(table, [cell.matchup])
    if table == "rounds":
        return _whole(format, schema, _round_rows(session, schema, cell, [match], 0, redactor))
    query = select(Call, Call.owner_id).where(Call.owner_kind == "match", Call.owner_id == match_id)
    writer, file, after = open_writer(format, schema), io.BytesIO(), 0
    while rows := call_rows(session, query, after, lambda _: cell_values(cell.matchup), redactor):
        file.write(writer.write(page_of(schema, rows)))
        after = rows[-1]["call"]
    file.write(writer.finish())
    return file.getvalue()


def _whole(format: Format, schema: Schema, page: Page) -> bytes:
    writer = open_writer(format, schema)
    return writer.write(page) + writer.finish()
