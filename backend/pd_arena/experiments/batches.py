"""Playing a shard: runs of replicates, from cells whose players both run in a batch."""

from collections import defaultdict
from dataclasses import dataclass

from pd_arena.agents.entrant import Entrant
from pd_arena.experiments.precision import Sums, measure
from pd_arena.experiments.results.cells import Cell, Matches
from pd_arena.game.batch import Pairing, play_batch
from pd_arena.game.draws import match_seeds
from pd_arena.game.grid import Grid
from pd_arena.game.rules import Game


@dataclass(frozen=True, slots=True)
class Span:
    """A run of one cell's replicates, with all that is needed to play them."""

    experiment_id: int
    cell_id: int
    game: Game
    a: Entrant
    b: Entrant
    experiment_seed: int
    replicates: range
    metric: str | None = None  # that of the design's precision


@dataclass(frozen=True, slots=True)
class SpanResult:
    """The matches of one span, as played."""

    cell_id: int
    replicates: range
    seeds: list[int]
    lengths: list[int]
    moves: list[bytes]
    sums: Sums | None = None  # found here, and not in the transaction that needs them


def play_spans(spans: list[Span]) -> list[SpanResult]:
    """Play spans in the batch engine. Those with the same game are played together."""
    by_game: defaultdict[Game, list[Span]] = defaultdict(list)
    for span in spans:
        by_game[span.game].append(span)
    return [result for game, together in by_game.items() for result in _play(game, together)]


def _play(game: Game, spans: list[Span]) -> list[SpanResult]:
    pairings = []
    for span in spans:
        assert span.a.rule is not None and span.b.rule is not None
        seeds = match_seeds(span.experiment_seed, span.b.slug, span.replicates)
        pairings.append(Pairing(span.a.rule, span.b.rule, seeds))
    grid = play_batch(game, pairings)
    moves, lengths = grid.pack(), grid.lengths.tolist()
    results, start = [], 0
    for span, pairing in zip(spans, pairings, strict=True):
        rows = slice(start, start := start + len(span.replicates))
        sums = _sums(span, Grid(grid.codes[rows], grid.lengths[rows]), span.metric) if span.metric else None
        results.append(
            SpanResult(
                span.cell_id, span.replicates, pairing.seeds.tolist(), lengths[rows], moves[rows], sums
            )
        )
    return results


def _sums(span: Span, grid: Grid, metric: str) -> Sums:
    matches = Matches(grid, ids=span.replicates, replicates=span.replicates)
    return measure(metric, Cell(span.cell_id, span.a, span.b, span.game), matches)
