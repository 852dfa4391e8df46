"""Large writes commit in pieces, and appear or disappear all at once."""

import asyncio
import csv
import io
import sys
from itertools import pairwise
from pathlib import Path

import pytest
import sqlalchemy as sa
from hypothesis import given
from hypothesis import strategies as st

from pd_arena.db import bulk
from pd_arena.db.rows import count, get
from pd_arena.db.tables.calls import IN_FLIGHT, Call
from pd_arena.db.tables.games import HIDDEN, Experiment
from pd_arena.db.tables.work import Job
from pd_arena.errors import Conflict, NotFound, Unavailable
from pd_arena.experiments.design import Budget, Design
from pd_arena.experiments.extension import Extension
from pd_arena.probes.requests import ProbeRequest
from pd_arena.services import designs, experiments, matches, plans, probes, removal
from pd_arena.services.context import open_context
from pd_arena.services.exports import export
from pd_arena.services.health import totals
from pd_arena.services.pieces import Hidden
from pd_arena.services.removal import remove_abandoned
from pd_arena.services.results import layout_for, results_of
from pd_arena.services.summaries import digests_of, over_matches, over_parts
from pd_arena.views.experiments import cells_of, list_experiments, show_experiment
from pd_arena.views.match_lists import MatchFilter, list_matches
from pd_arena.views.probes import list_probes, show_probe
from pd_arena.worker import worker
from tests.support.arena import clean_env
from tests.support.in_process import play_experiment, play_match, soon, until
from tests.support.pieces import GAMES, SMALL_PIECE, after_each_piece, import_some, stored

DESIGN = {"agents": ["tft"], "opponents": ["grim", "random-50"], "replicates": 2, "seed": 1}


def seen(session):
    return (
        list_experiments(session, None, 100, 0),
        list_matches(session, MatchFilter(), 100, 0),
        list_probes(session, "probe", None, 100, 0),
        totals(session).matches,
    )


async def cleaned_up(ctx, rows):
    """Postgres frees a lock a moment after its connection is closed."""

    async def is_clean():
        await remove_abandoned(ctx.db)
        return await ctx.db.read(stored) == rows

    await soon(is_clean)


@pytest.fixture
def between_pieces(monkeypatch):
    """Make the pieces small, and await what is given after each."""
    monkeypatch.setattr(bulk, "PIECE_BYTES", SMALL_PIECE)
    return lambda look: monkeypatch.setattr(Hidden, "write_and_pause", after_each_piece(look))


@pytest.fixture
def sights(ctx, between_pieces):
    """What a reader saw after each piece."""
    found = []

    async def look(_):
        found.append(await ctx.db.read(seen))

    between_pieces(look)
    return found


@given(st.lists(st.integers(1, 2 * bulk.PIECE_BYTES)))
def test_pieces_keep_every_item_in_order_and_are_as_large_as_may_be(sizes):
    runs = list(bulk.cut(sizes, int))
    assert [size for run in runs for size in run] == sizes
    assert all(len(run) == 1 or 0 < sum(run) <= bulk.PIECE_BYTES for run in runs)
    assert all(sum(run) + after[0] > bulk.PIECE_BYTES for run, after in pairwise(runs))


async def test_an_import_and_its_deletion_are_seen_whole_or_not_at_all(ctx, sights):
    await play_match(ctx, "tft", "grim")
    before, rows = await ctx.db.read(seen), await ctx.db.read(stored)
    number = await import_some(ctx)
    assert len(sights) > 6 and all(each == before for each in sights)
    exported = b"".join([piece async for piece in export(ctx, number, "rounds", "csv")])
    given, found = (
        sorted(
            (row["reasoning_a"], row["agent_a"], row["round"], row["move_a"])
            for row in csv.DictReader(io.StringIO(each.decode()))
        )
        for each in (GAMES, exported)
    )
    assert found == given
    sights.clear()
    await experiments.delete_experiment(ctx, number)
    assert len(sights) > 6 and all(each == before for each in sights)
    assert await ctx.db.read(stored) == rows


async def test_other_writes_commit_between_pieces_of_a_bounded_size(ctx, monkeypatch):
    monkeypatch.setattr(bulk, "PIECE_BYTES", SMALL_PIECE)
    work, turns = asyncio.create_task(import_some(ctx)), []
    for deleting in (False, True):
        if deleting:
            work = asyncio.create_task(experiments.delete_experiment(ctx, work.result()))
        while not work.done():
            turns.append((await ctx.db.write(stored))["turn"])
    await work
    assert (max(turns), turns[-1]) == (57, 0)
    assert max(abs(a - b) for a, b in pairwise(turns)) <= 2 * SMALL_PIECE / bulk.ROW_BYTES


async def test_a_design_made_and_extended_in_pieces_plays_as_one_made_at_once(ctx, sights):
    async def games(number):
        await until(ctx, show_experiment, number)
        items = (await matches.list_matches(ctx, MatchFilter(experiment=number), 100, 0)).items
        return sorted((m.agent_b, m.game.noise, m.replicate, m.moves_a, m.moves_b) for m in items)

    before = await ctx.db.read(seen)
    number = await experiments.start_experiment(ctx, Design(**DESIGN, factors={"noise": [0, 0.1]}))
    assert len(sights) > 1 and all(each == before for each in sights)
    await games(number)
    before = await ctx.db.read(seen)
    sights.clear()
    await experiments.extend_experiment(ctx, number, Extension(replicates=1, factors={"noise": [0.2, 0.3]}))
    assert len(sights) > 1 and all(each == before for each in sights)
    whole = await plans.plan(ctx, Design(**DESIGN | {"replicates": 3}, factors={"noise": [0, 0.1, 0.2, 0.3]}))
    at_once = await ctx.db.write(designs.insert_experiment, whole, 1, ctx.pinned_worker)
    assert len(played := await games(number)) == 24 and played == await games(at_once)
    ledger_id = (await ctx.db.read(get, Experiment, number)).ledger_id
    assert {cell.ledger_id for cell in await ctx.db.read(cells_of, number)} == {ledger_id}
    assert (await ctx.db.read(stored))["ledger"] == 2


async def test_an_extension_that_is_overtaken_adds_nothing(ctx, between_pieces):
    number = (await play_experiment(ctx, **DESIGN, factors={"noise": [0]})).id
    rows = await ctx.db.read(stored)
    between_pieces(lambda _: experiments.change_budget(ctx, number, Budget(budget_calls=9)))
    with pytest.raises(Conflict, match="someone else"):
        await experiments.extend_experiment(ctx, number, Extension(factors={"noise": [0.2, 0.3]}))
    await cleaned_up(ctx, rows)


async def test_a_deletion_shuts_out_play_with_its_first_transaction(ctx, model, between_pieces):
    rows, left = await ctx.db.read(stored), []
    model.latency = 0.05
    design = Design(agents=["selfish"], opponents=["tft"], replicates=2, game={"rounds": 1000})
    number = await experiments.start_experiment(ctx, design)
    await soon(lambda: len(model.requests) > 4)

    async def look(_):
        left.append(await ctx.db.read(count, Job) + await ctx.db.read(count, Call, IN_FLIGHT))

    between_pieces(look)
    await experiments.delete_experiment(ctx, number)
    await soon(lambda: not model.in_flight)
    assert set(left) == {0} and await ctx.db.read(stored) == rows


async def test_a_long_match_and_a_large_probe_are_deleted_in_pieces(ctx, sights, monkeypatch):
    monkeypatch.setattr(removal, "FEW_ROWS", 2)
    before, rows = await ctx.db.read(seen), await ctx.db.read(stored)
    match = await play_match(ctx, "selfish", "tft", game={"rounds": 3})
    await matches.delete_match(ctx, match.id)
    probe = await probes.start_probe(ctx, ProbeRequest(agent="selfish", depth=1, samples=1))
    await until(ctx, show_probe, probe)
    await probes.delete_probe(ctx, "probe", probe)
    assert len(sights) > 6 and all(each == before for each in sights)
    assert await ctx.db.read(stored) == rows | {"agent": rows["agent"] + 1}  # the probe's copy stays


async def test_an_import_is_left_alone_until_it_is_cancelled(ctx, between_pieces):
    rows, stalled = await ctx.db.read(stored), asyncio.Event()

    async def stall_once(_):
        if not stalled.is_set():
            stalled.set()
            await asyncio.Event().wait()

    between_pieces(stall_once)
    importing = asyncio.create_task(import_some(ctx))
    await stalled.wait()
    begun = await ctx.db.read(stored)
    await remove_abandoned(ctx.db)
    assert await ctx.db.read(stored) == begun != rows
    importing.cancel()
    await cleaned_up(ctx, rows)


async def test_an_import_that_was_taken_over_never_appears(ctx, between_pieces):
    take_over = sa.update(Experiment).values(hidden_by="another")
    between_pieces(lambda _: ctx.db.write(lambda session: session.exec(take_over)))
    with pytest.raises(Unavailable, match="nothing was stored"):
        await import_some(ctx)
    assert (await experiments.list_experiments(ctx, None, 10, 0)).total == 0


async def test_what_a_killed_process_was_importing_and_deleting_is_removed_by_a_worker(
    database_url, model, monkeypatch
):
    monkeypatch.setattr(worker, "REMOVAL_SECONDS", 0.05)
    async with open_context(model.settings(database_url=database_url)) as ctx:
        before, rows = await ctx.db.read(seen), await ctx.db.read(stored)
        number = await import_some(ctx)
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "tests.support.pieces", database_url, str(number)),
            cwd=Path(__file__).parents[2],
            env=clean_env(),
            stdout=asyncio.subprocess.PIPE,
        )
        try:
            assert [(await process.stdout.readline()).strip() for _ in range(2)] == [b"stalled"] * 2
            halfway = await ctx.db.read(stored)
            await remove_abandoned(ctx.db)
            assert await ctx.db.read(stored) == halfway and halfway["match"] > 18
        finally:
            process.kill()
            await process.wait()
        assert (await ctx.db.read(seen), await ctx.db.read(count, Experiment, HIDDEN)) == (before, 2)

        async def is_clean():
            return await ctx.db.read(stored) == rows

        async with worker.working(ctx.pinned()):
            await soon(is_clean)


@pytest.mark.parametrize("replicates", [2, 6])  # without stored summaries, and with them
async def test_an_analysis_that_a_deletion_overtakes_fails_and_gives_no_part(ctx, monkeypatch, replicates):
    experiment = await play_experiment(ctx, **DESIGN | {"replicates": replicates})
    layout, looks = await layout_for(ctx, experiment.id), []
    await results_of(ctx, experiment.id)

    async def look(_):
        for analysis in (
            over_matches(ctx, layout.cells, list),
            digests_of(ctx, layout.cells),
            anext(over_parts(ctx, layout.parts(layout.conditions), lambda part, pools: pools)),
        ):
            looks.extend(await asyncio.gather(analysis, return_exceptions=True))

    monkeypatch.setattr(Hidden, "write_and_pause", after_each_piece(look))
    await experiments.delete_experiment(ctx, experiment.id)
    await look(None)
    assert len(looks) >= 9
    assert {type(each) for each in looks} == {NotFound}
