"""Whether this process has the own agents that some work needs, as the code that began it."""

from collections.abc import Mapping
from typing import Literal

from sqlmodel import Session, select

from pd_arena.agents import axelrod
from pd_arena.agents.definition import OwnAgent
from pd_arena.db.tables.games import CellRow, Experiment
from pd_arena.errors import Conflict
from pd_arena.experiments.warnings import changed_code_warning
from pd_arena.services.context import Context

# What is to go on, and its id. Work that has not started yet is None.
Work = tuple[Literal["experiment", "match", "probe"], int] | None

_HOW_TO_RESUME = {
    "experiment": "pd_arena.load({id}).resume({name}), or: pd-arena run FILE --extend {id}",
    "match": "pd_arena.load(match={id}).resume({name}), or: pd-arena resume-match {id} FILE.py:{name}",
    "probe": "pd_arena.probe({name}, resume={id}), or: pd-arena probe FILE.py:{name} --resume {id}",
}


class AgentAbsent(Conflict):
    """This process cannot play an own agent."""

    code = "agent_absent"


class CodeChanged(Conflict):
    """This process has other code for a function than played before."""

    code = "code_changed"


def require_present(ctx: Context, agents: Mapping[str, OwnAgent], work: Work = None) -> None:
    """Refuse work that needs an own agent which this process lacks, or has as other code."""
    for slug in _changed(ctx, agents, work):
        advice = (
            "Put the earlier code back, or start anew."
            if work is None or work[0] == "probe"
            else "Put the earlier code back, or go on regardless with changed_code=True in Python, "
            "--changed-code in a command, or ?changed_code=true in the API. A warning then says so."
        )
        raise CodeChanged(f"The code of '{slug}' has changed since it played here. {advice}")


def _changed(ctx: Context, agents: Mapping[str, OwnAgent], work: Work) -> dict[str, OwnAgent]:
    """The records of those functions that this process has as other code, brought up to date."""
    changed = {}
    for slug, was in agents.items():
        now = ctx.own_agents[slug].definition if slug in ctx.own_agents else None
        if not (axelrod.is_installed() if slug.startswith(axelrod.PREFIX) else now and now.kind == was.kind):
            raise AgentAbsent(_why_absent(slug, was, work))
        if now and now.source_hash != was.source_hash:
            changed[slug] = now.model_copy(update={"earlier_hashes": (*was.earlier_hashes, was.source_hash)})
    return changed


def where_to_resume(ctx: Context, agents: Mapping[str, OwnAgent], work: Work) -> str | None:
    """Why this process cannot go on with some work, and where that can be done. None if it can."""
    try:
        require_present(ctx, agents, work)
    except Conflict as error:
        return str(error)
    return None


async def accept_code(
    ctx: Context, ledger_id: int, agents: Mapping[str, OwnAgent], work: Work, may_have_changed: bool
) -> None:
    """`require_present` for the cells that one ledger pays for. Code that `may_have_changed` is recorded."""
    if not may_have_changed:
        require_present(ctx, agents, work)
    elif changed := _changed(ctx, agents, work):
        await ctx.db.write(_replace_code, ledger_id, changed)


def _replace_code(session: Session, ledger_id: int, changed: Mapping[str, OwnAgent]) -> None:
    for cell in session.exec(select(CellRow).where(CellRow.ledger_id == ledger_id)).all():
        cell.a, cell.b = (
            each.model_copy(update={"agent": changed.get(each.slug, each.agent)}) for each in (cell.a, cell.b)
        )
    for experiment in session.exec(select(Experiment).where(Experiment.ledger_id == ledger_id)):
        outdated = {
            changed_code_warning(was) for slug, was in experiment.own_agents.items() if slug in changed
        }
        experiment.roster = {**experiment.roster, **changed}
        experiment.warnings = [
            *(each for each in experiment.warnings if each not in outdated),
            *filter(None, map(changed_code_warning, changed.values())),
        ]


def _why_absent(slug: str, agent: OwnAgent, work: Work) -> str:
    if slug.startswith(axelrod.PREFIX):
        return f"'{slug}' cannot play in this process. {axelrod.NOT_INSTALLED}"
    if agent.function is None:
        return f"'{slug}' is a remote agent that this process does not know. Add it to PD_ARENA_AGENTS."
    cause = f"'{slug}' is a Python function that this process does not have."
    if work is None:
        return f"{cause} Play it from Python or a command, or add it to PD_ARENA_AGENTS."
    how = _HOW_TO_RESUME[work[0]].format(id=work[1], name=agent.function.strip("<>"))
    return f"{cause} Resume where it is defined, with {how}"
