"""Playing one shard of an experiment's policy matches."""

from functools import partial

from pd_arena.experiments.batches import play_spans
from pd_arena.runtime.gate import Gate
from pd_arena.runtime.lab import Lab
from pd_arena.runtime.shift import Shift
from pd_arena.runtime.summaries import keep_up
from pd_arena.store.database import patiently
from pd_arena.store.shards import read_shard, save_shard


async def play_shard(lab: Lab, _: Gate, shift: Shift) -> None:
    spans = await patiently(partial(lab.db.read, read_shard, shift.job.owner_id))
    if spans:
        await keep_up(lab, spans[0].experiment_id)
    rounds = sum(len(span.replicates) * span.game.expected_rounds for span in spans)
    results = await lab.pool.run(rounds, play_spans, spans)
    await patiently(partial(lab.db.write, save_shard, shift.job, results))
