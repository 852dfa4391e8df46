"""Browser sessions that were ended before their cookies expire."""

from sqlmodel import Field, SQLModel


class SignOut(SQLModel, table=True):
    __tablename__ = "sign_out"

    id: str = Field(primary_key=True)
    expires_at: float
