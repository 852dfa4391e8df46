"""Long requests are stored packed, and every reader gives back what the model received."""

import csv
import io
import json

import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlmodel import col, select

from pd_arena.calls.log import longest_prompt
from pd_arena.db.tables.calls import Call
from pd_arena.db.tables.work import Job
from pd_arena.llm.stored_requests import PACKED_FROM_BYTES, request_columns
from pd_arena.llm.truncation import characters_in
from pd_arena.services import exports, matches, saved_runs
from pd_arena.services.estimates import samples_of
from pd_arena.services.experiments import delete_experiment
from pd_arena.services.run_imports import import_run
from pd_arena.views import calls as call_views
from tests.support.in_process import play_experiment

# Each round adds 600 characters, so that the first requests are short and the rest are long.
TEMPLATE = "Round {{ round }}. {% for r in history %}" + 'é→😀 "\\ x ' * 66 + "{% endfor %}{{ options[0] }}?"
GAME = {"rounds": 30, "memory": "full", "templates": {"round": TEMPLATE}}

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(st.text(), JSON, max_size=4), st.sampled_from([0, PACKED_FROM_BYTES]))
def test_any_body_comes_back_with_its_values_and_their_order(body, padding):
    body |= {"padding": "x" * padding}
    call = Call(**request_columns(body))
    assert json.dumps(call.sent_request) == json.dumps(body)
    assert call.packed_request or not padding


def stored(session):
    return session.exec(select(Call).order_by(col(Call.id))).all()


async def exported(ctx, experiment_id, format):
    return [piece async for piece in exports.export(ctx, experiment_id, "calls", format)]


@pytest.fixture
def small_pieces(monkeypatch):
    async def no_report(ctx, experiment_id):
        return ""

    monkeypatch.setattr(saved_runs, "report_of", no_report)
    monkeypatch.setattr(exports, "_CHARACTERS_A_PAGE", 50_000)
    monkeypatch.setattr(call_views, "_PAGE_BYTES_IN_MEMORY", 50_000)


async def test_every_reader_gives_back_what_the_model_received(ctx, model, tmp_path, small_pieces):
    run = await play_experiment(ctx, agents=["selfish"], opponents=["tft"], replicates=1, game=GAME)
    received, rows = [request.body for request in model.requests], await ctx.db.read(stored)
    assert len(received) == 30
    assert (rows[0].packed_request, rows[0].request, rows[-1].request) == (None, received[0], {})
    assert len(rows[-1].packed_request) < len(json.dumps(received[-1])) / 20

    match_id = rows[0].owner_id
    page = json.loads(b"".join((await matches.list_calls(ctx, match_id, None, 28, 1)).pieces()))
    assert ([call["request"] for call in page["items"]], page["total"]) == (received[1:29], 30)

    pieces = await exported(ctx, run.id, "jsonl")
    assert max(map(len, pieces)) < sum(map(len, pieces)) / 3
    assert [json.loads(line)["request"] for line in b"".join(pieces).splitlines()] == received
    assert await exports.export_match(ctx, match_id, "calls", "jsonl") == b"".join(pieces)
    table = csv.DictReader(io.StringIO(b"".join(await exported(ctx, run.id, "csv")).decode()))
    assert [json.loads(row["request"]) for row in table] == received
    table = pyarrow.parquet.read_table(io.BytesIO(b"".join(await exported(ctx, run.id, "parquet"))))
    assert list(map(json.loads, table["request"].to_pylist())) == received

    samples = await ctx.db.read(samples_of, "openai", rows[0].model, "move")
    assert [sample.characters for sample in samples] == list(map(characters_in, reversed(received)))
    longest = await ctx.db.read(longest_prompt, Job(kind="match", owner_id=match_id), "a")
    assert longest.characters == characters_in(received[-1])

    (folder := tmp_path / "saved").mkdir()
    await saved_runs.save_run(ctx, run.id, folder)
    await delete_experiment(ctx, run.id)
    assert (await import_run(ctx, folder)).new
    imported = await ctx.db.read(stored)
    assert [call.sent_request for call in imported] == received
    assert [bool(call.packed_request) for call in imported] == [bool(call.packed_request) for call in rows]
