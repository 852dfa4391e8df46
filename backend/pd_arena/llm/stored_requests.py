"""A request's body as the call log stores it. Each repeats its match's history, so long ones are packed."""

import lzma
from typing import Any, TypedDict

from pydantic import TypeAdapter

PACKED_FROM_BYTES = 4096

_BODY = TypeAdapter(dict[str, Any])


class RequestColumns(TypedDict):
    request: dict[str, Any]  # empty if it is packed
    packed_request: bytes | None


def request_columns(body: dict[str, Any]) -> RequestColumns:
    """The columns that hold a request's body.

    Call it before the write, since packing under the write lock would hold up every other.
    """
    text = _BODY.dump_json(body)
    if len(text) < PACKED_FROM_BYTES:
        return {"request": body, "packed_request": None}
    # The fastest preset packs a history a quarter smaller than zlib does, and slower ones gain little.
    return {"request": {}, "packed_request": lzma.compress(text, preset=0)}


def unpack_request(packed: bytes) -> dict[str, Any]:
    return _BODY.validate_json(lzma.decompress(packed))
