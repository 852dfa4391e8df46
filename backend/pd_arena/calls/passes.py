"""A pass: the one transaction that logs the replies that have come, and lets the next calls out."""

from dataclasses import dataclass

from sqlmodel import Session

from pd_arena.calls.accounts import Accounts, account_queries
from pd_arena.calls.limits import Verdict, check_limits
from pd_arena.calls.log import log_endings
from pd_arena.calls.records import EndedCall, QueuedCall
from pd_arena.db.pipeline import Query
from pd_arena.jobs.status import fence_of
from pd_arena.settings import Settings


@dataclass(frozen=True, slots=True)
class Pass:
    endings: list[EndedCall]
    waiting: list[QueuedCall]
    settings: Settings

    @property
    def calls(self) -> list[QueuedCall]:
        return [*(ended.call for ended in self.endings), *self.waiting]


def pass_queries(passes: list[Pass]) -> list[Query]:
    first = passes[0]
    return [*account_queries(first.calls), fence_of(call.job for call in first.waiting)]


def commit_passes(session: Session, passes: list[Pass]) -> list[list[Verdict]]:
    verdicts = []
    for each in passes:
        accounts = Accounts(session, each.calls)
        log_endings(accounts, each.endings)
        verdicts.append(check_limits(accounts, each.waiting, each.settings))
        accounts.save()
    return verdicts
