"""What spectators may not see: the matches of a room tell who meets a machine, until its reveal."""

from sqlmodel import Session, col, select

from pd_arena.db.tables.games import CellRow, Experiment, MatchRow
from pd_arena.services.context import Context


async def is_secret(ctx: Context, kind: str, row_id: int) -> bool:
    """Whether one of the `matches` or `experiments` belongs to a room that has not been revealed."""
    return 0 <= row_id < 2**63 and await ctx.db.read(_is_secret, kind, row_id)


def _is_secret(session: Session, kind: str, row_id: int) -> bool:
    query = select(Experiment.id).where(col(Experiment.secret))
    if kind == "matches":
        return (
            session.exec(query.join(CellRow).join(MatchRow).where(MatchRow.id == row_id)).first() is not None
        )
    return session.exec(query.where(Experiment.id == row_id)).first() is not None
