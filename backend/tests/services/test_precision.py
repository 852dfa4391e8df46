"""Playing to a precision, with a real database and worker."""

import itertools

import pytest

from pd_arena.experiments.design import Design
from pd_arena.experiments.extension import Extension
from pd_arena.experiments.precision import half_width_of, stopping_points
from pd_arena.services.estimates import estimate_experiment, estimate_extension
from pd_arena.services.experiments import extend_experiment, resume_experiment
from pd_arena.services.reports import report_of
from pd_arena.services.results import results_of
from pd_arena.services.summaries import analysed_cells, over_matches
from pd_arena.views.experiments import show_experiment
from tests.support.in_process import play_experiment, until

on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
COINS = {
    "agents": ["tft"],
    "opponents": ["allc", "random-25", "random-50"],
    "seed": 1,
    "game": {"rounds": 10},
}


async def sizes_of(ctx, number):
    return {(cell.a.slug, cell.b.slug): cell.planned for cell in await ctx.db.read(analysed_cells, number)}


async def extended(ctx, number, **more):
    await extend_experiment(ctx, number, Extension(**more))
    await until(ctx, show_experiment, number)
    return await sizes_of(ctx, number)


async def assert_replays(ctx, shown):
    """The rule, run again without a database, stops where the run did."""
    cells = await ctx.db.read(analysed_cells, shown.id)
    played = [each for batch in await over_matches(ctx, cells, list) for each in batch]
    replayed = stopping_points(shown.design.precision, shown.design.replicates, played)
    assert replayed == {cell.id: cell.planned for cell in cells}


@on_sqlite
async def test_a_cell_stops_at_the_first_batch_whose_reported_interval_is_narrow_enough(ctx):
    shown = await play_experiment(ctx, **COINS, replicates=5, precision={"half_width": 0.06})
    sizes = await sizes_of(ctx, shown.id)
    assert sizes["tft", "allc"] == 5 and shown.progress.completed == sum(sizes.values())
    size = sizes["tft", "random-50"]
    assert size % 10 == 5 < size

    async def reported(replicates):
        plain = await play_experiment(ctx, **COINS, replicates=replicates)
        groups = (await results_of(ctx, plain.id)).groups
        return half_width_of(next(g for g in groups if g.opponent == "random-50").metrics["cooperation"])

    assert await reported(size) <= 0.06 < await reported(size - 10)
    reached = (await results_of(ctx, shown.id)).precision
    assert (reached.groups, reached.short) == (3, [])
    await assert_replays(ctx, shown)


async def test_both_seatings_of_a_pair_are_judged_on_their_pooled_interval(ctx):
    both = ["allc", "random-50"]
    design = {"agents": both, "opponents": both, "seed": 1, "game": {"rounds": 10}}
    shown = await play_experiment(ctx, **design, precision={"half_width": 0.05})
    sizes, results = await sizes_of(ctx, shown.id), await results_of(ctx, shown.id)
    alone = await play_experiment(
        ctx, **design | {"agents": both[1:], "opponents": both[:1]}, precision={"half_width": 0.05}
    )
    assert 10 < sizes["allc", "random-50"] == sizes["random-50", "allc"] < alone.progress.total
    assert not results.precision.short
    await assert_replays(ctx, shown)


@on_sqlite
async def test_seat_b_counts_in_a_round_robin_and_not_as_a_mere_opponent(ctx):
    design = {"seed": 1, "game": {"rounds": 10}, "precision": {"half_width": 0.07}}
    robin = await play_experiment(ctx, agents=["allc", "random-50"], **design)
    versus = await play_experiment(ctx, agents=["allc"], opponents=["random-50"], **design)
    assert (await sizes_of(ctx, robin.id))["allc", "random-50"] > versus.progress.total
    assert not (await results_of(ctx, robin.id)).precision.short


@on_sqlite
async def test_a_cell_at_its_cap_is_named_and_an_extension_takes_it_on_as_if_from_the_start(ctx):
    target = {"half_width": 0.05, "max_replicates": 25}
    expected = await estimate_experiment(ctx, Design(**COINS, precision=target))
    shown = await play_experiment(ctx, **COINS, precision=target)
    assert (expected.matches, expected.most.matches, shown.progress.completed) == (30, 60, 60)
    results = await results_of(ctx, shown.id)
    assert [(each.opponent, each.matches, each.reason) for each in results.precision.short] == [
        ("random-25", 25, "cap"),
        ("random-50", 25, "cap"),
    ]
    assert "2 of 3 results fell short of ±0.05 in cooperation" in await report_of(ctx, shown.id)

    nothing = await estimate_extension(ctx, shown.id, Extension())
    assert (nothing.matches, nothing.most) == (0, None)
    assert sum((await extended(ctx, shown.id, precision={"half_width": 0.2})).values()) == 60
    assert not (await results_of(ctx, shown.id)).precision.short

    more = {"precision": {"half_width": 0.05, "max_replicates": 200}, "opponents": ["random-75"]}
    expected = await estimate_extension(ctx, shown.id, Extension(**more))
    assert (expected.matches, expected.most.matches) == (10 + 10 + 10, 175 + 175 + 200)
    sizes = await extended(ctx, shown.id, **more)
    assert sizes["tft", "allc"] == 10 and all(25 < size < 200 for size in list(sizes.values())[1:])
    assert not (await results_of(ctx, shown.id)).precision.short
    assert await extended(ctx, shown.id, replicates=5) == sizes | {("tft", "allc"): 15}


@on_sqlite
async def test_a_pilot_takes_a_precision_later_and_then_another_metric(ctx):
    pilot = await play_experiment(ctx, **COINS)
    for target in {"half_width": 0.07}, {"metric": "payoff", "half_width": 0.15}:
        direct = await play_experiment(ctx, **COINS, precision=target)
        assert await extended(ctx, pilot.id, precision=target) == await sizes_of(ctx, direct.id)


async def test_failed_matches_stop_a_cell_and_a_retry_opens_it_again(ctx, model):
    model.script = lambda request: "Hmm."
    design = {"agents": ["selfish"], "opponents": ["allc"], "replicates": 2, "game": {"rounds": 1}}
    shown = await play_experiment(ctx, **design, precision={"half_width": 0.01, "max_replicates": 14})
    results = await results_of(ctx, shown.id)
    assert (shown.progress.total, shown.progress.failed) == (2, 2)
    assert [each.reason for each in results.precision.short] == ["undefined"]
    assert "no completed match defines that metric: selfish against allc" in results.warnings[-1]

    model.script = lambda request: "C"
    await resume_experiment(ctx, shown.id)
    assert (await until(ctx, show_experiment, shown.id)).progress.completed == 14


@on_sqlite
@pytest.mark.parametrize("ctx_settings", [{"concurrency": 1}])
async def test_a_retried_match_that_widens_the_interval_counts(ctx, model):
    """Nine that agree reach ±0.125. The first, which fails and then defects, spoils that."""
    model.script = lambda request: "Hmm." if len(request.prompts) > 1 or len(model.requests) == 1 else "C"
    design = {"agents": ["selfish"], "opponents": ["allc"], "game": {"rounds": 1}}
    shown = await play_experiment(ctx, **design, precision={"half_width": 0.14})
    assert (shown.progress.total, shown.progress.failed) == (10, 1)

    replies = itertools.chain("D", itertools.repeat("C"))
    model.script = lambda request: next(replies)
    await resume_experiment(ctx, shown.id)
    assert (await until(ctx, show_experiment, shown.id)).progress.completed == 20


@on_sqlite
async def test_a_metric_of_talk_is_read_from_the_turns(ctx, model):
    model.script = lambda request: "C"
    design = {
        "agents": ["selfish"],
        "opponents": ["allc"],
        "replicates": 2,
        "game": {"rounds": 1, "tools": True},
    }
    shown = await play_experiment(ctx, **design, precision={"metric": "tool_attempts", "half_width": 0.15})
    assert shown.progress.completed == 12
    await assert_replays(ctx, shown)
