"""Matches, with their scores, metrics, usage and warnings."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from pydantic import Field
from sqlmodel import Session, col, select

from pd_arena.agents.entrant import Entrant
from pd_arena.analysis.metrics import page_metrics
from pd_arena.experiments.expansion import Matchup
from pd_arena.experiments.warnings import setting_warnings
from pd_arena.game.grid import Grid
from pd_arena.game.machine import Machine
from pd_arena.game.players import Turn
from pd_arena.game.rules import Game
from pd_arena.schema import Public
from pd_arena.store.interventions import Fork, OpenRound
from pd_arena.store.ledgers import Usage
from pd_arena.store.matches import is_secret
from pd_arena.store.parcels import talk_of
from pd_arena.store.rows import by_id, get
from pd_arena.store.status import Reason, Status
from pd_arena.store.tables.games import Cell, Match, TurnRow
from pd_arena.store.views.calls import usage_by_owner


class Players(Public):
    a: Entrant
    b: Entrant


class SeatMetrics(Public):
    a: dict[str, float | None]
    b: dict[str, float | None]


class MatchPublic(Public):
    id: int
    status: Status = Field(description="An open list: be ready for more.")
    agent_a: str
    agent_b: str
    players: Players
    game: Game
    seed: int | None = Field(description="Null for an import, and until a match with a person in it ends.")
    simulated: bool = Field(description="A persona in this match was played by its rule, not by a model.")
    rounds_played: int
    moves_a: str
    moves_b: str
    score_a: float
    score_b: float
    metrics: SeatMetrics = Field(description="Over the rounds played so far. Null where undefined.")
    usage: Usage
    warnings: list[str]
    error: Reason | None
    pace_ms: int
    experiment: int | None
    cell: int
    replicate: int
    factors: dict[str, Any]
    origin: str | None = Field(description="For a fork, a recording or an import: where it comes from.")
    fork: Fork | None
    open_round: OpenRound | None = Field(
        description="While the match waits for a person, or has just got their move."
    )
    created_at: datetime


def show_match(session: Session, match_id: int) -> MatchPublic:
    return show_matches(session, [get(session, Match, match_id)])[0]


def show_matches(session: Session, matches: Sequence[Match]) -> list[MatchPublic]:
    if not matches:
        return []
    known = by_id(session, Cell, [match.cell_id for match in matches])
    cells = [known[match.cell_id] for match in matches]
    grid = Grid.unpack([match.moves for match in matches], [match.rounds_played for match in matches])
    metrics = page_metrics(
        grid, [(cell.game.payoffs, _own_rule(cell.a), _own_rule(cell.b)) for cell in cells]
    )
    talk = talk_of(session, matches, [cell.game for cell in cells])
    ids = [match.id for match in matches]
    usage, refusals = usage_by_owner(session, "match", ids)
    facts = _turn_facts(session, ids)
    told = {match.cell_id for match in matches if match.acquaintance}  # a fork keeps what its parent was told
    settings = {cell.id: _setting_warnings(cell, told=cell.id in told) for cell in known.values()}
    shown = []
    for match, cell, (of_a, of_b) in zip(matches, cells, metrics, strict=True):
        record, payoffs = match.record, cell.game.payoffs
        shown.append(
            MatchPublic(
                id=match.id,
                status=match.status,
                agent_a=cell.agent_a,
                agent_b=cell.agent_b,
                players=Players(a=cell.a, b=cell.b),
                game=cell.game,
                seed=None if is_secret(match, cell) else match.seed,
                simulated=cell.a.simulated or cell.b.simulated,
                rounds_played=match.rounds_played,
                moves_a=record.moves_a,
                moves_b=record.moves_b,
                score_a=payoffs.score(record.moves_a, record.moves_b),
                score_b=payoffs.score(record.moves_b, record.moves_a),
                metrics=SeatMetrics(
                    a=of_a | talk.get((match.id, "a"), {}), b=of_b | talk.get((match.id, "b"), {})
                ),
                usage=usage.get(match.id, Usage()),
                warnings=[*settings[cell.id], *refusals.get(match.id, []), *_doubts(facts[match.id])],
                error=match.error,
                pace_ms=cell.pace_ms,
                experiment=cell.experiment_id,
                cell=cell.id,
                replicate=match.replicate,
                factors=cell.factors,
                origin=cell.origin,
                fork=cell.fork,
                open_round=_open_round(match, cell),
                created_at=datetime.fromtimestamp(cell.created_at, UTC),
            )
        )
    return shown


def _open_round(match: Match, cell: Cell) -> OpenRound | None:
    return cell.open_round if cell.open_round and cell.open_round.round > match.rounds_played else None


def _setting_warnings(cell: Cell, *, told: bool) -> list[str]:
    matchup = Matchup(cell.a, cell.b, cell.game, cell.factors)
    lone = cell.experiment_id is None and not told
    return [*cell.game.payoffs.warnings(), *setting_warnings(matchup, lone=lone)]


def _own_rule(entrant: Entrant) -> Machine | None:
    return entrant.rule if entrant.persona_type else None


def _turn_facts(session: Session, match_ids: list[int]) -> defaultdict[int, list[tuple[Turn, int]]]:
    query = select(col(TurnRow.match_id), col(TurnRow.facts), sa.func.count()).where(
        col(TurnRow.match_id).in_(match_ids)
    )
    facts: defaultdict[int, list[tuple[Turn, int]]] = defaultdict(list)
    for match_id, turn, times in session.exec(query.group_by(col(TurnRow.match_id), col(TurnRow.facts))):
        facts[match_id].append((turn, times))
    return facts


def _doubts(facts: list[tuple[Turn, int]]) -> list[str]:
    moves: Counter[str] = Counter()
    for turn, times in facts:
        moves["came from asking again, because the first reply stated none"] += times * turn.reasked
        moves["had a reply cut off at the token cap"] += times * turn.cut_off
    return [f"{n} {'move' if n == 1 else 'moves'} {doubt}." for doubt, n in moves.items() if n]
