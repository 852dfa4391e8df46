"""Browser sessions that were ended before their cookies expire."""

from sqlmodel import Field, SQLModel


class SignOut(SQLModel, table=True):
    """A session that was ended before its cookie expires."""

    __tablename__ = "sign_out"

    id: str = Field(primary_key=True)
    expires_at: float
