"""Matches: starting, reading, stopping and following them."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, WebSocket
from pydantic import Field

from pd_arena.api.dependencies import MAX_ID, Paging, RowId, TheLab, WidePaging
from pd_arena.api.sockets import relay
from pd_arena.game.moves import Move
from pd_arena.game.rules import MAX_ROUNDS, Rounds
from pd_arena.runtime import forks, matches
from pd_arena.runtime.forks import ForkRequest
from pd_arena.runtime.matches import MatchRequest
from pd_arena.schema import Name, Strict
from pd_arena.store import human_moves
from pd_arena.store import matches as store
from pd_arena.store.rows import Page
from pd_arena.store.status import Status
from pd_arena.store.views import calls, match_lists
from pd_arena.store.views.calls import CallPublic
from pd_arena.store.views.match_lists import MatchFilter
from pd_arena.store.views.matches import MatchPublic, show_match
from pd_arena.store.views.rounds import Round, read_rounds

router = APIRouter(prefix="/matches", tags=["matches"])

Id = Annotated[int, Field(ge=0, le=MAX_ID)]


class HumanMove(Strict):
    round: Rounds
    move: Move


_EXAMPLES: dict[str, Any] = {
    "policies": {"value": {"agent_a": "tft", "agent_b": "random-50", "game": {"rounds": 20}, "seed": 1}},
    "simulated personas": {"value": {"agent_a": "forgiving", "agent_b": "selfish", "simulate": True}},
}


@router.post("", status_code=201)
async def create_match(
    lab: TheLab, request: Annotated[MatchRequest, Body(openapi_examples=_EXAMPLES)]
) -> MatchPublic:
    """Queues the match and answers at once."""
    return await matches.start_match(lab, request)


@router.get("")
async def list_matches(
    lab: TheLab,
    page: Paging,
    agent: Name | None = None,
    status: Annotated[list[Status] | None, Query()] = None,
    experiment: Id | None = None,
    fork_of: Id | None = None,
    cell: Annotated[list[Id] | None, Query(max_length=1000)] = None,
    single: Annotated[bool | None, Query(description="True: in no experiment. False: in one.")] = None,
    imported: Annotated[bool | None, Query(description="True: from a file. False: all others.")] = None,
) -> Page[MatchPublic]:
    """Newest first. An experiment's matches appear as they are started."""
    only = MatchFilter(
        agent=agent,
        statuses=status or [],
        experiment=experiment,
        cells=cell or [],
        fork_of=fork_of,
        single=single,
        imported=imported,
    )
    return await lab.db.read(match_lists.list_matches, only, page.limit, page.offset)


@router.get("/{id}")
async def get_match(lab: TheLab, id: RowId) -> MatchPublic:
    return await lab.db.read(show_match, id)


@router.delete("/{id}", status_code=204)
async def delete_match(lab: TheLab, id: RowId) -> None:
    """With its calls. A match of an experiment goes only with the experiment."""
    await lab.db.write(store.delete_match, id)


@router.get("/{id}/rounds")
async def list_rounds(lab: TheLab, id: RowId, page: WidePaging) -> Page[Round]:
    stretch = await lab.db.read(read_rounds, id, page.offset, page.limit)
    return Page(items=stretch.rounds, total=stretch.rounds_played)


@router.get("/{id}/calls")
async def list_calls(
    lab: TheLab, id: RowId, page: WidePaging, round: Annotated[int | None, Query(ge=1, le=MAX_ROUNDS)] = None
) -> Page[CallPublic]:
    """Every request to a model, failed ones too: what was sent, what came back, and how it was read."""
    return await lab.db.read(calls.list_match_calls, id, round, page.limit, page.offset)


@router.post("/{id}/cancel")
async def cancel_match(lab: TheLab, id: RowId) -> MatchPublic:
    """Its rounds stay, and replies still on their way are recorded. It can be resumed."""
    await lab.db.write(store.stop_match, id, "cancelled")
    return await lab.db.read(show_match, id)


@router.post("/{id}/resume")
async def resume_match(lab: TheLab, id: RowId) -> MatchPublic:
    """Goes on from the last round. No recorded reply is asked for again."""
    await lab.db.write(store.resume_match, id, lab.home)
    return await lab.db.read(show_match, id)


@router.post("/{id}/rematch", status_code=201)
async def rematch(lab: TheLab, id: RowId) -> MatchPublic:
    """A new match with the same players and game, and a new seed."""
    return await matches.rematch(lab, id)


@router.post("/{id}/fork", status_code=201)
async def fork_match(
    lab: TheLab, id: RowId, request: Annotated[ForkRequest, Body(examples=[{"round": 1, "move_a": "D"}])]
) -> MatchPublic:
    """A new match that shares this one's past, at no cost, and plays on. It belongs to no experiment."""
    return await forks.fork_match(lab, id, request)


@router.post("/{id}/moves")
async def give_move(
    lab: TheLab, id: RowId, given: Annotated[HumanMove, Body(examples=[{"round": 1, "move": "C"}])]
) -> MatchPublic:
    """The move of a seat that was given as `human`. Safe to repeat."""
    await lab.db.write(human_moves.give_move, id, given.round, given.move)
    return await lab.db.read(show_match, id)


@router.websocket("/{id}/stream")
async def stream_match(socket: WebSocket, id: int, after: Annotated[int, Query(ge=0)] = 0) -> None:
    await relay(socket, socket.state.streams.follow(id, after))
