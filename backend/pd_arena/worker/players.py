"""The one table that makes a player from what sits in a seat."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlmodel import Session

from pd_arena.agents.definition import Opponent
from pd_arena.agents.entrant import Entrant, PlayedBy
from pd_arena.agents.own import Implementation
from pd_arena.calls.caller import Caller
from pd_arena.calls.remote import RemotePlayer
from pd_arena.db.database import Database
from pd_arena.db.tables.interventions import OpenRound
from pd_arena.db.tables.work import Job
from pd_arena.game.moves import Move, Seat
from pd_arena.game.observation import Observation
from pd_arena.game.own_players import FunctionPlayer, Memory
from pd_arena.game.players import Decision, Player, PolicyPlayer, Turn, View
from pd_arena.game.rules import Game
from pd_arena.jobs.status import Stopped, may_go_on, stop_matches
from pd_arena.llm.player import ModelPlayer
from pd_arena.llm.variables import NO_OPPONENT
from pd_arena.views.matches import find_match
from pd_arena.worker.threads import in_thread, wait_for


@dataclass(frozen=True, slots=True)
class Seating:
    """One seat of one match, with all that any kind of player is made from."""

    entrant: Entrant
    caller: Caller
    game: Game
    seed: int
    match_id: int
    seat: Seat
    implementation: Implementation | None  # of an own agent, and likewise its memory
    memory: Memory | None
    opponent: Opponent = NO_OPPONENT


@dataclass(frozen=True, slots=True)
class HumanPlayer:
    """A person. While a match waits for their move it has no job, and so holds no worker."""

    db: Database
    job: Job

    async def decide(self, view: View) -> Decision:
        asked = OpenRound(round=view.round, seat=view.seat)
        for heard in view.speeches[-1:]:
            if heard.round == view.round and not heard.blocked:
                asked.message, asked.declared = heard.message, heard.declared
        move = await self.db.write(take_move, self.job, asked, wait=True)
        if move is None:
            raise Stopped
        return Decision(move)


def take_move(session: Session, job: Job, asked: OpenRound) -> Move | None:
    """The person's move. If there is none yet, the match now waits and the job is to end."""
    if not may_go_on(session, job):
        return None
    match, cell = find_match(session, job.owner_id)
    if cell.open_round and cell.open_round.round == asked.round and cell.open_round.move:
        return cell.open_round.move
    cell.open_round = asked
    stop_matches(session, [match], "waiting", None)
    return None


class ThreadPlayer(FunctionPlayer):
    """A function or an Axelrod strategy, which is called in a thread."""

    def __init__(self, at: Seating) -> None:
        assert at.implementation and at.implementation.start
        self._start = partial(at.implementation.start, at.game, at.seed, at.seat)
        super().__init__(
            at.entrant.name, self._first_call, at.game, at.seed, at.match_id, at.seat, at.memory or Memory()
        )

    def _first_call(self, view: Observation) -> Any:
        """Starting a strategy can be slow or fail, so it too happens in the thread."""
        self._function = self._start()
        return self._function(view)

    def _wait_for(self, answer: Any) -> Any:
        return wait_for(answer) if inspect.isawaitable(answer) else answer

    async def decide(self, view: View) -> Decision:
        move = await in_thread(self.choose, view.own, view.other, view.chosen)
        reasoning = self.reasoning.pop(view.round, None)
        return Decision(move, Turn(reasoning=reasoning) if reasoning else None)


def _by_rule(at: Seating) -> Player:
    assert at.entrant.rule is not None
    return PolicyPlayer(at.entrant.rule)


# One entry for each kind whose traits say that it can play.
PLAYERS: dict[PlayedBy, Callable[[Seating], Player]] = {
    "policy": _by_rule,
    "simulated": _by_rule,
    "model": lambda at: ModelPlayer(at.entrant, at.caller, at.opponent),
    "human": lambda at: HumanPlayer(at.caller.queue.db, at.caller.running.job),
    "function": ThreadPlayer,
    "axelrod": ThreadPlayer,
    "remote": lambda at: RemotePlayer(at.entrant.slug, at.match_id, at.memory or Memory(), at.caller),
}
