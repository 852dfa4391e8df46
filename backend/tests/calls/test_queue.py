"""A reply and the next call share a commit, and no guarantee is the weaker for it."""

import pytest
import sqlalchemy as sa
from sqlmodel import Session, select

from pd_arena.calls.queue import Pass, commit_passes, pass_queries
from pd_arena.calls.records import QueuedCall
from pd_arena.db.engine import writing
from pd_arena.db.rows import add
from pd_arena.db.tables.calls import Call, Ledger, ProviderRow
from pd_arena.db.tables.games import MatchRow
from pd_arena.db.tables.work import Job
from pd_arena.jobs.status import drop_jobs
from pd_arena.llm.clients import Request
from pd_arena.llm.conversation import CallKey
from pd_arena.services.context import open_context
from pd_arena.worker.worker import working
from tests.support.in_process import play_experiment, play_match, soon
from tests.support.slow_network import SlowNetwork


def states(session):
    return [(call.round, call.state) for call in session.exec(select(Call).order_by(Call.id))]


async def test_a_call_goes_out_only_once_it_and_every_earlier_reply_are_committed(ctx, model):
    seen = []

    def script(request):
        with Session(ctx.db.engine) as session:
            seen.append(states(session))
        return "C"

    model.script = script
    await play_match(ctx, "selfish", "tft", game={"rounds": 6})
    assert seen == [[*((n, "answered") for n in range(1, now)), (now, "sent")] for now in range(1, 7)]


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
async def test_a_reply_that_cannot_be_stored_fails_its_match_alone_and_makes_no_move(ctx, model):
    trigger = """CREATE TRIGGER fault BEFORE UPDATE OF reply ON call WHEN new.owner_id = 3 AND new.round = 2
        BEGIN SELECT raise(ABORT, 'a fault'); END"""
    await ctx.db.write(lambda session: session.connection().execute(sa.text(trigger)).close())

    async def together(request):
        if request.round == 2:
            await soon(lambda: sum(each.round == 2 for each in model.requests) == 6, 0.001)
        return "C"

    model.script = together
    await play_experiment(ctx, agents=["selfish"], opponents=["tft"], replicates=6, game={"rounds": 4})
    matches = await ctx.db.read(lambda session: session.exec(select(MatchRow).order_by(MatchRow.id)).all())
    played = [(match.status, match.rounds_played) for match in matches]
    assert played == [("completed", 4)] * 2 + [("failed", 1)] + [("completed", 4)] * 3
    assert len(model.requests) == 5 * 4 + 2


async def test_across_a_network_all_calls_are_in_flight_and_the_lock_waits_for_no_round_trip(postgres, model):
    matches, rounds = 60, 4

    async def when_all_have_asked(request):
        if request.round > 1:
            await soon(lambda: sum(each.round == request.round for each in model.requests) == matches)
        return "C"

    model.script = when_all_have_asked
    with SlowNetwork(postgres.port, 0.002) as network:
        settings = model.settings(database_url=network.url(postgres.new_database()), concurrency=matches)
        async with open_context(settings) as shared, working(ctx := shared.pinned()):
            network.records = True
            design = {"agents": ["selfish"], "opponents": ["tft"], "game": {"rounds": rounds}}
            assert (await play_experiment(ctx, **design, replicates=matches)).progress.completed == matches
    assert model.peak_in_flight == matches
    flights = [b"".join(flight) for flight in network.sent]
    sending = [flight for flight in flights if b'INSERT INTO "call"' in flight]
    in_one = [
        flight for flight in sending if b"pg_advisory_xact_lock" in flight and flight.endswith(b"COMMIT\0")
    ]
    assert len(in_one) >= rounds
    assert len(sending) - len(in_one) == 1  # a model's first call is decided under the lock


def one_pass(job, ledger_id, settings, calls):
    request = Request("openai", "m", {}, (), 1.0, None, None, None)
    waiting = [QueuedCall(job, ledger_id, CallKey(n, "a", "move"), request) for n in range(calls)]
    return Pass([], waiting, settings)


@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
@pytest.mark.parametrize(
    ("limit", "concurrency", "ours", "theirs"),
    [
        ({}, 9, 3, 3),
        ({}, 4, 1, 3),
        ({"budget_calls": 4}, 9, 1, 3),
        ({"budget_usd": 4.5}, 9, 1, 3),
        (None, 9, 0, 0),
    ],
)
async def test_a_pass_that_another_worker_overtakes_keeps_every_limit_and_the_fence(
    ctx, model, limit, concurrency, ours, theirs
):
    settings, job = (
        model.settings(concurrency=concurrency),
        Job(kind="match", owner_id=1, worker=ctx.process_id),
    )

    def prepare(session):
        session.add_all([job, ProviderRow(name="openai")])
        return add(session, Ledger(proven=["openai/m"], **(limit or {}))).id

    ledger_id, overtaken = await ctx.db.write(prepare), []

    def overtake(session, passes):
        verdicts = commit_passes(session, passes)
        if not overtaken:
            with writing(ctx.db.engine) as other:
                if limit is None:
                    drop_jobs(other, "match", [1])
                overtaken.extend(commit_passes(other, [one_pass(job, ledger_id, settings, calls=3)]))
        return verdicts

    work = one_pass(job, ledger_id, settings, calls=3)
    verdicts = await ctx.db.write_together(overtake, work, reads=pass_queries)
    await ctx.db.write(drop_jobs, "match", [1])
    assert (verdicts.count("go"), overtaken[0].count("go")) == (ours, theirs)
    assert len(await ctx.db.read(states)) == ours + theirs
