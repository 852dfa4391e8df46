"""What routes ask for."""

from dataclasses import dataclass
from typing import Annotated, TypeVar

from fastapi import Depends, Path, Query
from starlette.requests import HTTPConnection

from pd_arena.schema import Page
from pd_arena.services.context import Context

T = TypeVar("T")

MAX_ID = 2**53 - 1


async def _context(connection: HTTPConnection) -> Context:
    ctx: Context = connection.state.ctx
    return ctx


async def _is_spectator(connection: HTTPConnection) -> bool:
    return not connection.state.signed_in


@dataclass(frozen=True, slots=True)
class Window:
    """The page of a list that a request asks for."""

    limit: int
    offset: int

    def of(self, items: list[T]) -> Page[T]:
        return Page(items=items[self.offset : self.offset + self.limit], total=len(items))


async def _window(
    limit: Annotated[int, Query(ge=0, le=1000)] = 100, offset: Annotated[int, Query(ge=0, le=MAX_ID)] = 0
) -> Window:
    return Window(limit, offset)


async def _wide_window(
    limit: Annotated[int, Query(ge=0, le=1000)] = 1000, offset: Annotated[int, Query(ge=0, le=MAX_ID)] = 0
) -> Window:
    return Window(limit, offset)


Ctx = Annotated[Context, Depends(_context)]
IsSpectator = Annotated[bool, Depends(_is_spectator)]
Paging = Annotated[Window, Depends(_window)]
WidePaging = Annotated[Window, Depends(_wide_window)]  # for lists that are nearly always wanted whole
RowId = Annotated[int, Path(ge=0, le=MAX_ID, examples=[1])]
Slug = Annotated[str, Path(examples=["tit-for-tat"])]
Code = Annotated[str, Path(description="A room's, in any letter case.", examples=["ACF347"])]
ChangedCode = Annotated[bool, Query(description="Go on although a function has been edited since it played.")]
