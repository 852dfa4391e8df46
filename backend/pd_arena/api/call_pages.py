"""Sending a page of calls, which may be too large to hold."""

from fastapi.responses import StreamingResponse

from pd_arena.views.calls import CallPage


def send_calls(page: CallPage) -> StreamingResponse:
    headers = {"Content-Length": str(page.size)}
    return StreamingResponse(page.pieces(), headers=headers, media_type="application/json")
