"""Matches, with their scores, metrics, usage and warnings."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import sqlalchemy as sa
from pydantic import Field
from sqlmodel import Session, col, select

from pd_arena.agents.definition import OwnAgent
from pd_arena.agents.entrant import Entrant
from pd_arena.analysis.metrics import Setup, page_metrics
from pd_arena.calls.budgets import Usage
from pd_arena.db.rows import by_id, get
from pd_arena.db.tables.agents import Version
from pd_arena.db.tables.calls import Call
from pd_arena.db.tables.games import CellRow, MatchRow, TurnRow
from pd_arena.db.tables.interventions import Fork, OpenRound
from pd_arena.experiments.warnings import changed_code_warning, setting_warnings
from pd_arena.game.grid import Grid
from pd_arena.game.kinds import kind_of, payoff_warnings
from pd_arena.game.players import Turn
from pd_arena.game.policies import Machine
from pd_arena.game.rules import Game
from pd_arena.schema import ACTIVE, Public, Reason, Status
from pd_arena.views.agents import rows_of, version_in
from pd_arena.views.calls import CallPage, list_calls, usage_by_owner
from pd_arena.views.match_pages import talk_of


class Players(Public):
    a: Entrant
    b: Entrant


class SeatVersions(Public):
    """Whether a seat's agent is as it now is in the roster, or an earlier version. Null if it is not there."""

    a: Version | None
    b: Version | None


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
    game_kind: str | None = Field(
        description="The name of the game, such as Stag Hunt, if it is a known one."
    )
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
    resume_elsewhere: str | None = Field(
        None, description="Where to resume it, if it is stopped and this server lacks one of its own agents."
    )


def show_match(session: Session, match_id: int) -> MatchPublic:
    return show_matches(session, [get(session, MatchRow, match_id)])[0]


def show_matches(session: Session, matches: Sequence[MatchRow]) -> list[MatchPublic]:
    if not matches:
        return []
    known = by_id(session, CellRow, [match.cell_id for match in matches])
    cells = [known[match.cell_id] for match in matches]
    ids = [match.id for match in matches]
    usage, refusals = usage_by_owner(session, "match", ids)
    facts = _turn_facts(session, ids)
    told = {match.cell_id for match in matches if match.acquaintance}  # a fork keeps what its parent was told
    settings = {cell.id: _setting_warnings(cell, told=cell.id in told) for cell in known.values()}
    shown = []
    for match, cell, metrics in zip(matches, cells, _metrics(session, matches, cells), strict=True):
        record = match.record
        score_a, score_b = cell.game.scores(record.moves_a, record.moves_b)
        shown.append(
            MatchPublic(
                id=match.id,
                status=match.status,
                agent_a=cell.agent_a,
                agent_b=cell.agent_b,
                players=Players(a=cell.a, b=cell.b),
                game=cell.game,
                game_kind=kind_of(cell.game),
                seed=None if is_secret(match, cell) else match.seed,
                simulated=cell.a.simulated or cell.b.simulated,
                rounds_played=match.rounds_played,
                moves_a=record.moves_a,
                moves_b=record.moves_b,
                score_a=score_a,
                score_b=score_b,
                metrics=metrics,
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


def metrics_after(session: Session, match_id: int, rounds: int) -> SeatMetrics:
    """The metrics as they stood after a round."""
    match, cell = find_match(session, match_id)
    record = match.record.first(rounds)
    then = MatchRow(id=match.id, moves=record.pack(), rounds_played=len(record))
    return _metrics(session, [then], [cell])[0]


def _metrics(session: Session, matches: Sequence[MatchRow], cells: Sequence[CellRow]) -> list[SeatMetrics]:
    setups = [
        ((cell.game.payoffs, cell.game.payoffs_of("b")), _own_rule(cell.a), _own_rule(cell.b))
        for cell in cells
    ]
    if len(matches) == 1 and not matches[0].rounds_played:
        return [_metrics_before_play(setups[0])]
    grid = Grid.unpack([match.moves for match in matches], [match.rounds_played for match in matches])
    of_moves = page_metrics(grid, setups)
    talk = talk_of(session, matches, [cell.game for cell in cells])
    return [
        SeatMetrics(a=of_a | talk.get((match.id, "a"), {}), b=of_b | talk.get((match.id, "b"), {}))
        for match, (of_a, of_b) in zip(matches, of_moves, strict=True)
    ]


@lru_cache(maxsize=64)
def _metrics_before_play(setup: Setup) -> SeatMetrics:
    """Cached, because a new match is shown from within its write, which holds up every other."""
    ((of_a, of_b),) = page_metrics(Grid.unpack([b""], [0]), [setup])
    return SeatMetrics(a=of_a, b=of_b)


def seat_versions(session: Session, match_id: int, own: Mapping[str, OwnAgent] | None = None) -> SeatVersions:
    """`own` are the own agents that the server has, by slug."""
    _, cell = find_match(session, match_id)
    roster = rows_of(session, [cell.a.agent_slug, cell.b.agent_slug])
    a, b = (version_in(roster, own or {}, seat, cell.created_at) for seat in (cell.a, cell.b))
    return SeatVersions(a=a, b=b)


def _open_round(match: MatchRow, cell: CellRow) -> OpenRound | None:
    return cell.open_round if cell.open_round and cell.open_round.round > match.rounds_played else None


def _setting_warnings(cell: CellRow, *, told: bool) -> list[str]:
    matchup = cell.matchup
    lone = cell.experiment_id is None and not told
    of_code = filter(None, map(changed_code_warning, matchup.own_agents.values()))
    # A room's phones show the labels and the horizon, so those have an effect there without a model.
    unread = [] if cell.in_room and not matchup.models else setting_warnings(matchup, lone=lone)
    return [*payoff_warnings(cell.game), *of_code, *unread]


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


def find_match(session: Session, match_id: int) -> tuple[MatchRow, CellRow]:
    match = get(session, MatchRow, match_id)
    return match, get(session, CellRow, match.cell_id)


def is_secret(match: MatchRow, cell: CellRow) -> bool:
    """Whether a person may still move, so that the seed and the open round's calls would tell them too much."""
    if cell.in_room:  # where no match is resumed
        return match.status in ACTIVE
    return cell.human_seat is not None and match.status not in ("completed", "cancelled")


def list_match_calls(
    session: Session, match_id: int, round_number: int | None, limit: int, offset: int
) -> CallPage:
    match, cell = find_match(session, match_id)
    # A failure comes after the person's move, and its calls are what explains it.
    visible = (
        [Call.round <= match.rounds_played] if is_secret(match, cell) and match.status != "failed" else []
    )
    return list_calls(session, "match", match_id, round_number, limit, offset, *visible)
