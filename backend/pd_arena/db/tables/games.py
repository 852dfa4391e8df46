"""Experiments, their cells, and matches. Times are seconds since 1970."""

import time
from typing import Any

import sqlalchemy as sa
from sqlmodel import Field, SQLModel, col

from pd_arena.agents.definition import AnyAgent, Definition, OwnAgent
from pd_arena.agents.entrant import Entrant, Matchup
from pd_arena.db.tables.columns import (
    NEVER_REUSE_IDS,
    big_integer,
    document,
    optional_document,
    partial_index,
    reference,
    serial,
    word,
)
from pd_arena.db.tables.interventions import OpenRound, StoredFork
from pd_arena.experiments.design import Design
from pd_arena.experiments.elsewhere import Elsewhere
from pd_arena.experiments.precision import Sums
from pd_arena.experiments.results.cells import Cell
from pd_arena.game.moves import SEATS, Record, Seat
from pd_arena.game.players import PriorMatches, Turn
from pd_arena.game.rules import Game
from pd_arena.schema import Reason, Status

UNFINISHED = sa.text("status <> 'completed'")
UNDEALT = sa.text("dealt < replicates")
HIDDEN = sa.text("hidden_by IS NOT NULL")
IMPORTED = "imported"  # the `origin` of a cell that came from a file


class Experiment(SQLModel, table=True):
    """A set of cells with one budget. It comes from a design, an import or a room."""

    __table_args__ = (partial_index("ix_experiment_hidden", "id", HIDDEN), NEVER_REUSE_IDS)

    id: int = serial()
    name: str
    status: Status = word("running")
    error: Reason | None = optional_document(Reason)
    ledger_id: int = reference("ledger.id", index=True)
    design: Design | None = optional_document(Design)  # null for games played elsewhere
    # The agents and default model as they were at the start, so that an extension plays the same ones.
    roster: dict[str, Definition] = document(dict[str, AnyAgent])
    default_llm: str | None = None
    warnings: list[str] = document(list[str])
    version: str  # of PD Arena
    matches_at_once: int = 1  # as many as the providers take calls, so that started matches finish first
    created_at: float = Field(default_factory=time.time)
    battery: int | None = None  # the version of the standard battery, if it is one
    elsewhere: Elsewhere | None = optional_document(Elsewhere)
    room: bool = False  # a class plays it, and so it has no design
    secret: bool = False  # its matches would tell who meets a machine, which is not yet revealed
    hidden_by: str | None = None  # while it is stored or removed in pieces, the lock of whoever does so

    @property
    def imported(self) -> bool:
        return (self.design is None and not self.room) or self.elsewhere is not None

    @property
    def own_agents(self) -> dict[str, OwnAgent]:
        return {slug: agent for slug, agent in self.roster.items() if isinstance(agent, OwnAgent)}


SHOWN = col(Experiment.hidden_by).is_(None)
HIDDEN_IDS = sa.select(col(Experiment.id)).where(HIDDEN).correlate(None)
HIDDEN_LEDGERS = sa.select(col(Experiment.ledger_id)).where(HIDDEN).correlate(None)


def not_hidden(experiment_id: Any) -> Any:
    """A condition for the cells or probes that belong to no hidden experiment."""
    return sa.func.coalesce(experiment_id, 0).not_in(HIDDEN_IDS)


class CellRow(SQLModel, table=True):
    """A pairing under one set of factors. A lone match has a cell of its own."""

    __tablename__ = "cell"
    __table_args__ = (
        partial_index("ix_cell_undealt", "experiment_id", UNDEALT, "live", "dealt", "id"),
        NEVER_REUSE_IDS,
    )

    id: int = serial()
    experiment_id: int | None = reference("experiment.id", nullable=True, index=True)
    ledger_id: int = reference("ledger.id", index=True)
    agent_a: str = Field(index=True)
    agent_b: str = Field(index=True)
    live: bool  # plays round by round; otherwise its matches arrive complete, from a shard or a file
    replicates: int = 1  # how many matches it is to have
    dealt: int = 0  # how many of them exist or are in a shard
    completed: int = 0
    pace_ms: int = 0
    origin: str | None = None  # for a match that its players did not play here from the start, its story
    # No foreign key, because a fork outlives its match.
    fork_of: int | None = Field(default=None, sa_type=sa.BigInteger, index=True)
    fork: StoredFork | None = optional_document(StoredFork)
    open_round: OpenRound | None = optional_document(OpenRound)
    created_at: float = Field(default_factory=time.time)
    game: Game = document(Game)
    factors: dict[str, Any] = document(dict[str, Any])
    a: Entrant = document(Entrant)
    b: Entrant = document(Entrant)
    # With a precision: its metric's running sums, and `completed` as it was when the cell was last left to rest.
    sums: Sums | None = optional_document(Sums)
    judged: int | None = None

    def entrant(self, seat: Seat) -> Entrant:
        return self.a if seat == "a" else self.b

    @property
    def matchup(self) -> Matchup:
        return Matchup(self.a, self.b, self.game, self.factors)

    def first_round_of(self, seat: Seat) -> int:
        """The first round that the seat's player played. In a fork it may have taken over from another."""
        return self.fork.first_round_of(seat) if self.fork else 1

    @property
    def in_room(self) -> bool:
        """Only a room seats people in an experiment."""
        return self.experiment_id is not None and self.human_seat is not None

    @property
    def human_seat(self) -> Seat | None:
        return next((seat for seat in SEATS if self.entrant(seat).traits.waits_for_person), None)


# The cells that tell nothing about a room which is not yet revealed.
NOT_SECRET = ~sa.exists().where(col(Experiment.id) == CellRow.experiment_id, col(Experiment.secret))


class MatchRow(SQLModel, table=True):
    """One match and its moves. It is kept slim, because a tournament stores a million."""

    __tablename__ = "match"
    __table_args__ = (
        sa.Index("ix_match_cell", "cell_id", "replicate", unique=True),
        partial_index("ix_match_unfinished", "cell_id", UNFINISHED),
        NEVER_REUSE_IDS,
    )

    id: int = serial()
    cell_id: int = reference("cell.id")
    replicate: int = 1  # numbered from 1 within the cell
    seed: int | None = big_integer(None)  # null for a game played elsewhere
    status: Status = word("queued")
    rounds_played: int = 0
    moves: bytes = b""  # `Record.pack`
    error: Reason | None = optional_document(Reason)
    subject: str | None = None  # who sat in seat A, in an imported file
    subject_b: str | None = None  # and who in seat B
    label: str | None = None  # what an imported file called the match
    # What a persistent identity is told. Fixed when the match is scheduled, so that a resume sends the same.
    acquaintance: PriorMatches | None = optional_document(PriorMatches)

    @property
    def record(self) -> Record:
        return Record.unpack(self.moves, self.rounds_played)


class TurnRow(SQLModel, table=True):
    """What one move of a model came with. It is written with its round."""

    __tablename__ = "turn"

    match_id: int = reference("match.id", primary_key=True)
    round: int = Field(primary_key=True)
    seat: str = Field(primary_key=True)
    facts: Turn = document(Turn)  # all but the reasoning, so that SQL can group equal ones
    reasoning: str | None = None

    @staticmethod
    def values(match_id: int, round_number: int, seat: str, turn: Turn) -> dict[str, Any]:
        facts = turn.model_copy(update={"reasoning": None})
        return {
            "match_id": match_id,
            "round": round_number,
            "seat": seat,
            "facts": facts,
            "reasoning": turn.reasoning,
        }

    @property
    def turn(self) -> Turn:
        return self.facts.model_copy(update={"reasoning": self.reasoning})


class MemoryRow(SQLModel, table=True):
    """An own agent's memory after a round. It is written with that round, and only if it has changed."""

    __tablename__ = "memory"

    match_id: int = reference("match.id", primary_key=True)
    seat: str = Field(primary_key=True)
    round: int = Field(primary_key=True)
    since: int  # up to this round, the row before still holds
    value: str | None = None  # JSON. Null in a fork: the agent is to be taken through these rounds again


def as_analysed(cell: CellRow) -> Cell:
    """A stored cell in the form that analysis takes, which has no tie to the database."""
    return Cell(cell.id, cell.a, cell.b, cell.game, cell.factors, planned=cell.replicates)


def new_cell(matchup: Matchup, ledger_id: int, *, live: bool, experiment_id: int | None = None) -> CellRow:
    a, b = matchup.a, matchup.b
    return CellRow(
        experiment_id=experiment_id,
        ledger_id=ledger_id,
        agent_a=a.slug,
        agent_b=b.slug,
        live=live,
        game=matchup.game,
        factors=matchup.factors,
        a=a,
        b=b,
    )


def cell_columns(matchup: Matchup, created_at: float, **state: Any) -> dict[str, Any]:
    """The columns of `new_cell` but for its experiment and ledger, where cells are too many to be objects."""
    a, b = matchup.a, matchup.b
    unplayed = {"live": not matchup.runs_in_batch, "replicates": 1, "dealt": 0, "completed": 0, "pace_ms": 0}
    players = {"agent_a": a.slug, "agent_b": b.slug, "a": a, "b": b}
    return (
        unplayed
        | players
        | {"game": matchup.game, "factors": matchup.factors, "created_at": created_at}
        | state
    )
