"""Forks: what would have happened with another move, agent or model."""

from pydantic import Field

from pd_arena.agents.definition import LlmAgent
from pd_arena.agents.entrant import Entrant, enter
from pd_arena.agents.model_choice import Llm, as_choice
from pd_arena.errors import Conflict, Invalid
from pd_arena.experiments.expansion import Matchup
from pd_arena.game.draws import fresh_seed
from pd_arena.game.moves import SEATS, Move, Seat
from pd_arena.game.record import Record
from pd_arena.game.rules import Rounds
from pd_arena.runtime.lab import Lab
from pd_arena.runtime.matches import require_playable, require_still_known, seat_agent
from pd_arena.schema import Name, Strict
from pd_arena.store.forks import add_fork
from pd_arena.store.interventions import Fork
from pd_arena.store.matches import get_match, is_secret
from pd_arena.store.tables.games import Cell, Match
from pd_arena.store.views.matches import MatchPublic, show_match


class ForkRequest(Strict):
    """If a move is changed, the other seat keeps its move of that round, and new players begin with the next."""

    round: Rounds = Field(description="The first round that may differ. Those before it are copied.")
    move_a: Move | None = Field(None, description="Played as given: noise does not flip it.")
    move_b: Move | None = None
    agent_a: Name | None = Field(None, description="The slug of an agent, or `human`, to take over the seat.")
    agent_b: Name | None = None
    llm: Llm | None = Field(None, description="The model that plays the personas from here on.")
    simulate: bool | None = Field(None, description="Left out: as in the match, unless `llm` is given.")


async def fork_match(lab: Lab, match_id: int, request: ForkRequest) -> MatchPublic:
    """The fork keeps the match's seed, so only what was changed makes the two lines differ."""
    match, cell = await lab.db.read(get_match, match_id)
    if is_secret(match, cell):
        raise Conflict("A fork would give away the agent's next moves. Finish or cancel the match first.")
    moves: dict[Seat, Move] = {
        seat: move for seat, move in zip(SEATS, (request.move_a, request.move_b), strict=True) if move
    }
    _require_round(match, request.round, changes_a_move=bool(moves))
    a, b = [await _successor(lab, cell, seat, request) for seat in SEATS]
    matchup = Matchup(a, b, cell.game, {})
    kept = [model for model in matchup.models if model in (cell.a.model, cell.b.model)]
    require_still_known(lab.settings, kept, "Give another in 'llm', or turn 'simulate' on.")
    require_playable(lab.settings, matchup)
    fork = Fork(match=match_id, round=request.round, changed_moves=list(moves))
    seed = fresh_seed() if match.seed is None else match.seed
    past = _past(match.record, request.round, moves)
    return await lab.db.write(
        lambda session: show_match(session, add_fork(session, fork, matchup, seed, past, lab.home))
    )


def _require_round(match: Match, round_number: int, *, changes_a_move: bool) -> None:
    played = match.rounds_played
    last = played + (match.status != "completed")
    if round_number > last:
        raise Invalid(f"Match {match.id} can be forked up to round {last}, so choose an earlier round.")
    if changes_a_move and round_number > played:
        raise Invalid(
            f"Round {round_number} of match {match.id} was not played, so it has no move to change. "
            "Leave out the move, or choose an earlier round."
        )


def _past(record: Record, round_number: int, moves: dict[Seat, Move]) -> Record:
    past = record.first(round_number - 1)
    if not moves:
        return past
    played = [moves.get(seat) or record.moves(seat)[len(past)] for seat in SEATS]
    chosen = [moves.get(seat) or record.chosen(seat)[len(past)] for seat in SEATS]
    return past + Record(*played, *chosen)


async def _successor(lab: Lab, cell: Cell, seat: Seat, request: ForkRequest) -> Entrant:
    was, slug = cell.entrant(seat), request.agent_a if seat == "a" else request.agent_b
    simulate = request.simulate
    if simulate is None:
        simulate = request.llm is None and (cell.a.simulated or cell.b.simulated)
    if slug is not None:
        return await seat_agent(lab, slug, request.llm or was.model, simulate, {})
    if was.kind == "imported":
        raise Invalid(
            f"'{was.name}' was imported and cannot play here. Name an agent_{seat} to take its seat."
        )
    if not isinstance(was.agent, LlmAgent):
        return was
    keeps_temperature = was.model and request.llm and as_choice(request.llm).temperature is None
    return enter(
        was.slug,
        was.agent,
        default_llm=lab.settings.default_llm,
        llm=request.llm or was.model,
        temperature=was.model.temperature if was.model and keeps_temperature else None,
        simulate=simulate,
    )
