"""Where a policy can be exploited, and what a player's moves are like."""

from typing import Annotated

from fastapi import APIRouter, Body, Path, Query
from pydantic import Field

from pd_arena.api.dependencies import Ctx, RowId
from pd_arena.errors import Invalid
from pd_arena.game.rules import MAX_ROUNDS, Game, Payoffs
from pd_arena.schema import Strict, parse
from pd_arena.services import matches
from pd_arena.services.best_response import BestResponse, Trial, respond_to, start_trial
from pd_arena.views.matches import MatchPublic
from pd_arena.views.profiles import MatchProfile

router = APIRouter()

PolicySlug = Annotated[str, Path(examples=["tft"])]
Chance = Annotated[float, Field(ge=0, le=1)]


class Terms(Strict):
    rounds: Annotated[int, Field(ge=1, le=MAX_ROUNDS)] = 100
    noise: Chance = 0
    stop_probability: Chance = 0
    payoffs: str = Field("5,3,1,0", max_length=200, description="T, R, P, S of the responder, in seat A.")
    payoffs_b: str | None = Field(None, max_length=200, description="The policy's. Left out: the same.")

    def game(self) -> Game:
        of_b = _matrix("payoffs_b", self.payoffs_b) if self.payoffs_b else None
        return parse(Game, {**dict(self), "payoffs": _matrix("payoffs", self.payoffs), "payoffs_b": of_b})


def _matrix(name: str, text: str) -> dict[str, str]:
    points = text.split(",")
    if len(points) != len(Payoffs.model_fields):
        raise Invalid(f"'{name}' takes four numbers in the order T, R, P, S, such as 5,3,1,0.")
    return dict(zip(Payoffs.model_fields, points, strict=True))


@router.get("/agents/{slug}/best-response", tags=["agents"])
async def get_best_response(ctx: Ctx, slug: PolicySlug, terms: Annotated[Terms, Query()]) -> BestResponse:
    """The most that can be won from a policy, exactly."""
    return await respond_to(ctx, slug, terms.game())


@router.post("/agents/{slug}/best-response/play", status_code=201, tags=["agents"])
async def play_best_response(
    ctx: Ctx, slug: PolicySlug, trial: Annotated[Trial | None, Body(examples=[{"rounds": 20}])] = None
) -> MatchPublic:
    """Queues a match with the best response in seat A. Its `factors` hold `predicted_score_a` and `_b`."""
    return await start_trial(ctx, slug, trial or Trial())


@router.get("/matches/{id}/profile", tags=["matches"])
async def get_match_profile(ctx: Ctx, id: RowId) -> MatchProfile:
    """Each seat's behavioural profile and nearest known strategy, over the rounds played so far."""
    return await matches.get_profile(ctx, id)
