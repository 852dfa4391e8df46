"""The best response to a policy, and a match that puts it to the test."""

from typing import Annotated

from pydantic import Field
from sqlmodel import Session

from pd_arena.agents.custom_policies import states_of
from pd_arena.agents.definition import Llm, Origin, PolicyAgent
from pd_arena.agents.entrant import Matchup, enter
from pd_arena.agents.slugs import split_slug
from pd_arena.analysis.best_response import as_machine, best_response, likeliest_play
from pd_arena.analysis.intervals import figure
from pd_arena.db.rows import find
from pd_arena.db.tables.probes import Probe
from pd_arena.errors import Invalid
from pd_arena.game.policies import Machine
from pd_arena.game.rules import Game, Payoffs, Rounds
from pd_arena.probes.questions import Script
from pd_arena.schema import IsNumber, Name, Public, Seed, Strict
from pd_arena.services.agents import get_definition
from pd_arena.services.context import Context
from pd_arena.services.matches import queue_match, seat_agent
from pd_arena.views.matches import MatchPublic


class BestResponse(Public):
    """The most that can be won from a policy. Scores are totals, and expected values wherever chance plays a part."""

    agent: str
    rounds: int
    score: float = Field(
        description="The most that any opponent in seat A can score against the agent in seat B."
    )
    agent_score: float = Field(description="The most that the agent can get from such an opponent.")
    mutual_cooperation_score: float = Field(description="What the opponent gets if both always play C.")
    agent_mutual_cooperation_score: float = Field(description="What the agent then gets.")
    gain: float = Field(description="`score` minus `mutual_cooperation_score`.")
    moves: str = Field(description="The best response's, if every round has its likeliest outcome.")
    agent_moves: str


class Trial(Strict):
    """A match in which a best response is put to the test."""

    agent: Name | None = Field(
        None,
        description="Who meets it. Left out: the persona that the policy was distilled from, else the policy.",
    )
    llm: Llm | None = Field(None, description="Left out: the model that was probed, else the persona's own.")
    rounds: Rounds | None = Field(None, description="Short for `game.rounds`.")
    game: Game | None = Field(None, description="Left out: the game of the probe, else the default one.")
    seed: Seed | None = None
    simulate: bool = False
    pace_ms: Annotated[int, Field(ge=0, le=60_000), IsNumber] = 0


async def respond_to(ctx: Context, slug: str, game: Game) -> BestResponse:
    """The best response to a policy."""
    rule = (await _policy(ctx, slug)).rule()
    return await ctx.pool.run(_size(rule, game), _response, slug, rule, game)


async def start_trial(ctx: Context, slug: str, trial: Trial) -> MatchPublic:
    """Queue a match with the best response in seat A. The match's factors hold the prediction."""
    policy = await _policy(ctx, slug)
    origin = policy.origin
    probed = origin and split_slug(origin.agent)[0]
    name = trial.agent or probed or slug
    agent = split_slug(name)[0]
    script = await ctx.db.read(_script_of, slug, origin)
    llm: Llm | None = trial.llm
    definitions = {}
    if (
        script and agent == script.player.agent_slug and not script.own_agents
    ):  # as it was probed, whatever was edited since
        llm, definitions = llm or script.model, {agent: script.agent}
    elif origin and agent == probed:
        llm = llm or origin.model
    opponent = await seat_agent(ctx, name, llm, trial.simulate, definitions)
    game = trial.game or (_from_seat_b(script.game) if script else Game())
    game = game.model_copy(update={"rounds": trial.rounds or game.rounds})

    rule, title = policy.rule(), f"Best response to {policy.name}"[:200]
    responder, prediction = await ctx.pool.run(_size(rule, game), _responder, title, rule, game, name != slug)
    target = agent if agent == probed else slug
    seated = enter(f"best-response-to-{target}", responder, default_llm=ctx.settings.default_llm)
    matchup = Matchup(seated, opponent, game, {"best_response_to": slug, **prediction})
    return await queue_match(ctx, matchup, trial.seed, trial.pace_ms)


async def _policy(ctx: Context, slug: str) -> PolicyAgent:
    agent = await get_definition(ctx, slug)
    if not isinstance(agent, PolicyAgent):
        raise Invalid(
            f"{agent.name} {'is played by a model' if agent.needs_model else 'has no known rule'}, "
            "and a best response needs a policy. "
            "Probe it, then use the distilled copy."
        )
    return agent


def _script_of(session: Session, slug: str, origin: Origin | None) -> Script | None:
    """An agent file can bring an origin from another database, so the probe must name this policy too."""
    probe = find(session, Probe, origin.probe) if origin else None
    return probe.script if probe and probe.policy == slug else None


def _from_seat_b(probed: Game) -> Game:
    """A probe asks seat A and a trial seats the agent in B, so the agent's payoffs move with it."""
    exchanged = {"payoffs": probed.payoffs_of("b"), "payoffs_b": Payoffs(**dict(probed.payoffs))}
    return probed if probed.symmetric else probed.model_copy(update=exchanged)


def _size(rule: Machine, game: Game) -> int:
    return game.rounds * (100 + len(rule.states))


def _response(slug: str, rule: Machine, game: Game) -> BestResponse:
    plan = best_response(rule, game)
    moves, agent_moves = likeliest_play(plan)
    peace, score = figure(game.expected_rounds * game.payoffs.reward), figure(plan.score)
    return BestResponse(
        agent=slug,
        rounds=game.rounds,
        score=score,
        agent_score=figure(plan.agent_score),
        mutual_cooperation_score=peace,
        agent_mutual_cooperation_score=figure(game.expected_rounds * game.payoffs_of("b").reward),
        gain=figure(score - peace),
        moves=moves,
        agent_moves=agent_moves,
    )


def _responder(name: str, rule: Machine, game: Game, surprises: bool) -> tuple[PolicyAgent, dict[str, float]]:
    plan = best_response(rule, game)
    agent = PolicyAgent(name=name, states=states_of(as_machine(plan, surprises=surprises)))
    return agent, {"predicted_score_a": figure(plan.score), "predicted_score_b": figure(plan.agent_score)}
