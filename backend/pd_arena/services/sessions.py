"""Signing out, so that no copy of a cookie works afterwards on any server."""

import time

from sqlmodel import Session

from pd_arena.db.rows import remove
from pd_arena.db.tables.sessions import SignOut
from pd_arena.services.context import Context


async def sign_out(ctx: Context, session_id: str, seconds: float) -> None:
    """Void a browser session for as long as its cookie could still be valid."""

    def insert(session: Session) -> None:
        remove(session, SignOut, SignOut.expires_at < time.time())
        session.merge(SignOut(id=session_id, expires_at=time.time() + seconds))

    await ctx.db.write(insert)


async def is_signed_out(ctx: Context, session_id: str) -> bool:
    return await ctx.db.read(lambda session: session.get(SignOut, session_id) is not None)
