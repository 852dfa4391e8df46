"""Columns as pyarrow's arrays. `pyarrow.array` would import pandas, which takes more memory than an export does."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa


def array_of(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    """An Arrow array of values. `kind` is int64, float64, bool or string. Any value may be None."""
    size, distinct = len(values), list(set(values))
    if len(distinct) == 1:  # as most columns are, within a page
        rows = np.zeros(size, np.intp)
    else:
        places = {value: place for place, value in enumerate(distinct)}
        rows = np.fromiter(map(places.__getitem__, values), np.intp, size)
    if kind == pa.string():
        texts = [(value or "").encode() for value in distinct]
        ends = np.array(list(map(len, texts)), np.int64)[rows].cumsum()
        joined = texts[0] * size if len(texts) == 1 else b"".join(map(texts.__getitem__, rows.tolist()))
        buffers: list[Any] = [np.append(0, ends).astype(np.int32), joined]
    elif kind == pa.bool_():
        buffers = [_bits(np.array(list(map(bool, distinct)), np.bool_)[rows])]
    else:
        numbers = [0 if value is None else value for value in distinct]
        buffers = [np.array(numbers, np.int64 if kind == pa.int64() else np.float64)[rows]]
    present = _bits(np.array([value is not None for value in distinct], np.bool_)[rows])
    array = pa.Array.from_buffers(kind, size, list(map(pa.py_buffer, [present, *buffers])))
    array.validate(full=True)
    return array


def _bits(flags: Any) -> Any:
    return np.packbits(flags, bitorder="little")
