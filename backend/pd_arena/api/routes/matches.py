"""Matches: starting, reading, stopping and following them."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, Response, WebSocket
from pydantic import Field

from pd_arena.api.call_pages import send_calls
from pd_arena.api.dependencies import MAX_ID, ChangedCode, Ctx, IsSpectator, Paging, RowId, WidePaging
from pd_arena.api.sockets import relay
from pd_arena.game.moves import Move
from pd_arena.game.rules import MAX_ROUNDS, Rounds
from pd_arena.schema import Name, Page, Status, Strict
from pd_arena.services import forks, matches
from pd_arena.services.forks import ForkRequest
from pd_arena.services.matches import MatchRequest
from pd_arena.services.recorded import add_recorded_match
from pd_arena.views.calls import CallPublic, PendingCall
from pd_arena.views.match_lists import MatchFilter
from pd_arena.views.matches import MatchPublic, SeatMetrics, SeatVersions
from pd_arena.views.rounds import Round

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
    ctx: Ctx, request: Annotated[MatchRequest, Body(openapi_examples=_EXAMPLES)]
) -> MatchPublic:
    """Queues the match and answers at once."""
    return await matches.start_match(ctx, request)


@router.get("")
async def list_matches(
    ctx: Ctx,
    page: Paging,
    agent: Name | None = None,
    status: Annotated[list[Status] | None, Query()] = None,
    experiment: Id | None = None,
    fork_of: Id | None = None,
    cell: Annotated[list[Id] | None, Query(max_length=1000)] = None,
    single: Annotated[bool | None, Query(description="True: in no experiment. False: in one.")] = None,
    imported: Annotated[bool | None, Query(description="True: from a file. False: all others.")] = None,
    watching: IsSpectator = False,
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
        for_spectator=watching,
    )
    return await matches.list_matches(ctx, only, page.limit, page.offset)


@router.get("/{id}")
async def get_match(ctx: Ctx, id: RowId) -> MatchPublic:
    return await matches.get_match(ctx, id)


@router.delete("/{id}", status_code=204)
async def delete_match(ctx: Ctx, id: RowId) -> None:
    """With its calls. A match of an experiment goes only with the experiment."""
    await matches.delete_match(ctx, id)


@router.get("/{id}/rounds")
async def list_rounds(ctx: Ctx, id: RowId, page: WidePaging) -> Page[Round]:
    found = await matches.get_rounds(ctx, id, page.offset, page.limit)
    return Page(items=found.rounds, total=found.rounds_played)


@router.get("/{id}/calls", response_model=Page[CallPublic])
async def list_calls(
    ctx: Ctx, id: RowId, page: WidePaging, round: Annotated[int | None, Query(ge=1, le=MAX_ROUNDS)] = None
) -> Response:
    """Every request to a model, failed ones too: what was sent, what came back, and how it was read."""
    return send_calls(await matches.list_calls(ctx, id, round, page.limit, page.offset))


@router.get("/{id}/pending-calls")
async def list_pending_calls(ctx: Ctx, id: RowId) -> Page[PendingCall]:
    """What it is waiting for: each unanswered question, with its tries and its wait."""
    return await matches.list_pending_calls(ctx, id)


@router.get("/{id}/metrics")
async def get_match_metrics(
    ctx: Ctx, id: RowId, round: Annotated[int, Query(ge=0, le=MAX_ROUNDS)] = MAX_ROUNDS
) -> SeatMetrics:
    """The metrics as they stood after a round."""
    return await matches.get_metrics(ctx, id, round)


@router.get("/{id}/versions")
async def get_seat_versions(ctx: Ctx, id: RowId) -> SeatVersions:
    """Whether each seat's agent has been edited or deleted since."""
    return await matches.get_versions(ctx, id)


@router.post("/{id}/cancel")
async def cancel_match(ctx: Ctx, id: RowId) -> MatchPublic:
    """Its rounds stay, and replies still on their way are recorded. It can be resumed."""
    return await matches.cancel_match(ctx, id)


@router.post("/{id}/resume")
async def resume_match(ctx: Ctx, id: RowId, changed_code: ChangedCode = False) -> MatchPublic:
    """Goes on from the last round. No recorded reply is asked for again."""
    return await matches.resume_match(ctx, id, changed_code=changed_code)


@router.post("/{id}/rematch", status_code=201)
async def rematch(ctx: Ctx, id: RowId) -> MatchPublic:
    """A new match with the same players and game, and a new seed."""
    return await matches.rematch(ctx, id)


@router.post("/{id}/fork", status_code=201)
async def fork_match(
    ctx: Ctx, id: RowId, request: Annotated[ForkRequest, Body(examples=[{"round": 1, "move_a": "D"}])]
) -> MatchPublic:
    """A new match that shares this one's past, at no cost, and plays on. It belongs to no experiment."""
    return await forks.fork_match(ctx, id, request)


@router.post("/{id}/moves")
async def give_move(
    ctx: Ctx, id: RowId, given: Annotated[HumanMove, Body(examples=[{"round": 1, "move": "C"}])]
) -> MatchPublic:
    """The move of a seat that was given as `human`. Safe to repeat."""
    return await matches.give_move(ctx, id, given.round, given.move)


@router.websocket("/{id}/stream")
async def stream_match(
    socket: WebSocket, id: int, after: Annotated[int, Query(ge=0)] = 0, stay: bool = False
) -> None:
    await relay(socket, socket.state.streams.follow(id, after, stay=stay))


@router.post(
    "/recorded",
    status_code=201,
    responses={200: {"model": MatchPublic, "description": "It was there already."}},
)
async def load_recorded_match(ctx: Ctx, response: Response) -> MatchPublic:
    """A real model's match with all its calls, added on first use. It needs no key, and `origin` labels it."""
    match, added = await add_recorded_match(ctx)
    response.status_code = 201 if added else 200
    return match
