"""Agents: the roster, the library, YAML in and out, prompts and the test chat."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Body, Path, Query, Request, Response
from pydantic import Field, create_model

from pd_arena.agents.definition import Agent, LlmAgent, PolicyAgent
from pd_arena.agents.files import read_agents
from pd_arena.agents.roster import describe_rule
from pd_arena.agents.yaml_reader import MAX_YAML_BYTES
from pd_arena.api.bodies import file_body, read_file
from pd_arena.api.dependencies import Ctx, Slug, WidePaging
from pd_arena.game.policies import POLICIES, Machine
from pd_arena.probes.requests import ChatRequest
from pd_arena.schema import Page, Public, Strict
from pd_arena.services import agents
from pd_arena.services.agent_preview import Prompts, Situation, prompts_for
from pd_arena.services.probes import chat
from pd_arena.views.agents import AgentPublic, AgentRecord, LibraryEntry
from pd_arena.views.probes import ChatReply

router = APIRouter(tags=["agents"])

_PERSONA = {
    "name": "Trader",
    "kind": "llm",
    "role": "a careful trader",
    "goal": "Earn as many points as you can",
    "backstory": "You extend credit once, and remember who repaid it.",
}
_MEMORY_ONE = {
    "name": "Wary",
    "kind": "policy",
    "memory_one": {"opening": 1, "cc": 0.95, "cd": 0.1, "dc": 0.8, "dd": 0.2},
}
_EXAMPLES: dict[str, Any] = {
    "persona": {"value": _PERSONA},
    "policy": {"value": {"name": "Mostly kind", "kind": "policy", "policy": "RANDOM", "alpha": 0.9}},
    "memory-one": {"value": _MEMORY_ONE},
    "lookup": {"value": {"name": "Patient", "kind": "policy", "lookup": {"xD xD": 0, "default": 1}}},
}
_FILE = (
    "role: a careful trader\ngoal: Earn as many points as you can\nbackstory: You remember who repaid you.\n"
)


def _any_of_the_fields() -> dict[str, Any]:
    fields = {**PolicyAgent.model_fields, **LlmAgent.model_fields}
    return {
        name: (field.annotation, Field(default_factory=lambda: None)) for name, field in fields.items()
    } | {"kind": (str, Field(default_factory=lambda: None))}


# The changed agent is checked as a whole, which is where the limits on each field apply.
AgentChanges = create_model("AgentChanges", __base__=Strict, **_any_of_the_fields())


class Draft(Situation):
    agent: Agent


class Imported(Page[AgentPublic]):
    warnings: list[str]


class PolicyRule(Public):
    name: str
    rule_text: str | None
    rule: Machine


def _rule_of(agent: PolicyAgent) -> PolicyRule:
    return PolicyRule(name=agent.name, rule_text=describe_rule(agent), rule=agent.rule())


def _yaml(text: str, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}.yaml"'}
    return Response(text, headers=headers, media_type="application/yaml; charset=utf-8")


_YAML: dict[int | str, dict[str, Any]] = {
    200: {"content": {"application/yaml": {"schema": {"type": "string"}}}}
}


@router.get("/agents")
async def list_agents(ctx: Ctx, page: WidePaging) -> Page[AgentPublic]:
    return page.of(await agents.list_agents(ctx))


@router.post("/agents", status_code=201)
async def create_agent(ctx: Ctx, agent: Annotated[Agent, Body(openapi_examples=_EXAMPLES)]) -> AgentPublic:
    """A name in use gets a new slug."""
    return (await agents.add_agents(ctx, [agent]))[0]


@router.post("/agents/import", status_code=201, openapi_extra=file_body("application/yaml", _FILE))
async def import_agents(
    ctx: Ctx, request: Request, filename: Annotated[str | None, Query(max_length=1000)] = None
) -> Imported:
    """One agent, or CrewAI's `agents.yaml`. All of the file is stored, or none of it."""
    file = await asyncio.to_thread(
        read_agents, await read_file(request, "a YAML file", MAX_YAML_BYTES), filename
    )
    items, warnings = await agents.import_agents(ctx, file)
    return Imported(items=items, total=len(items), warnings=warnings)


@router.get("/agents/export", response_class=Response, responses=_YAML)
async def export_agents(ctx: Ctx, slug: Annotated[list[str], Query()] = []) -> Response:  # noqa: B006
    """The named agents, or all of them, as CrewAI's `agents.yaml`."""
    return _yaml(await agents.export_agents(ctx, slug), "agents")


@router.post("/agents/preview")
async def preview_prompts(draft: Annotated[Draft, Body(examples=[{"agent": _PERSONA}])]) -> Prompts:
    """The exact prompts of an agent that is not saved."""
    return await asyncio.to_thread(prompts_for, draft.agent, draft)


@router.get("/agents/{slug}")
async def get_agent(ctx: Ctx, slug: Slug) -> AgentPublic:
    return await agents.get_agent(ctx, slug)


@router.patch("/agents/{slug}")
async def update_agent(
    ctx: Ctx,
    slug: Slug,
    changes: Annotated[AgentChanges, Body(examples=[{"temperature": 0.7}])],
) -> AgentPublic:
    """The slug stays, and so do the matches that it has played."""
    given: Strict = changes
    return await agents.edit_agent(ctx, slug, given.model_dump(exclude_unset=True))


@router.delete("/agents/{slug}", status_code=204)
async def delete_agent(ctx: Ctx, slug: Slug) -> None:
    """The matches that it has played stay."""
    await agents.delete_agent(ctx, slug)


@router.get("/agents/{slug}/yaml", response_class=Response, responses=_YAML)
async def export_agent(ctx: Ctx, slug: Slug) -> Response:
    return _yaml(await agents.export_agent(ctx, slug), slug)


@router.get("/agents/{slug}/record")
async def get_agent_record(ctx: Ctx, slug: Slug) -> AgentRecord:
    return await agents.get_record(ctx, slug)


@router.post("/agents/{slug}/prompt")
async def get_prompts(
    ctx: Ctx,
    slug: Slug,
    situation: Annotated[Situation | None, Body(examples=[{"moves": "CC", "opponent_moves": "CD"}])] = None,
) -> Prompts:
    """The exact prompts after a given history."""
    agent = await agents.get_definition(ctx, slug)
    return await asyncio.to_thread(prompts_for, agent, situation or Situation())


@router.post("/agents/{slug}/chat")
async def chat_with_agent(
    ctx: Ctx,
    slug: Slug,
    said: Annotated[
        ChatRequest, Body(examples=[{"messages": [{"role": "user", "content": "Can I trust you?"}]}])
    ],
) -> ChatReply:
    """One reply in character. It needs a model and costs one call. `POST /chats` does not wait for it."""
    return await chat(ctx, slug, said)


@router.get("/policies")
async def list_policies(page: WidePaging) -> Page[PolicyRule]:
    """The values that an agent's `policy` can take."""
    return page.of([_rule_of(PolicyAgent(name=name, policy=name)) for name in POLICIES])


@router.post("/policies/preview")
async def preview_policy(draft: Annotated[PolicyAgent, Body(examples=[_MEMORY_ONE])]) -> PolicyRule:
    """The state machine of a policy that is not saved."""
    return _rule_of(draft)


@router.get("/library")
async def list_library(ctx: Ctx, page: WidePaging) -> Page[LibraryEntry]:
    """A match or an experiment may name any of these by slug, which also adds it to the roster."""
    return page.of(await agents.list_library(ctx))


@router.post("/library/{slug}", status_code=201)
async def add_library_agent(ctx: Ctx, slug: Annotated[str, Path(examples=["extort-2"])]) -> AgentPublic:
    """Add a strategy to the roster. Safe to repeat. If another agent has its slug, it gets a new one."""
    return await agents.add_from_library(ctx, slug)
