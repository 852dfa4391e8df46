"""The exported tables as DataFrames. A saved folder and the database are read through the same files."""

import io
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from pd_arena.experiments.exporting.formats import Kind, kind_of_levels
from pd_arena.experiments.exporting.tables import Table, columns_of, kind_of
from pd_arena.experiments.rounds_table import FACTOR_PREFIX, level_from_text, level_to_text, unguard

_TYPES: dict[Kind, Any] = {"int": "Int64", "float": "float64", "bool": "boolean"}


def read_csv(source: Path | bytes, table: Table | None = None) -> pd.DataFrame:
    def read(**options: Any) -> pd.DataFrame:
        file = io.BytesIO(source) if isinstance(source, bytes) else source
        frame: pd.DataFrame = pd.read_csv(file, keep_default_na=False, na_values=[""], **options)
        return frame

    types = {name: _TYPES.get(kind_of(name, table), "str") for name in read(nrows=0).columns}
    frame = read(dtype=types)
    for name in [name for name, dtype in types.items() if dtype == "str"]:
        if guarded := {each: unguard(each) for each in frame[name].dropna().unique() if each[0] == "'"}:
            frame[name] = frame[name].replace(guarded)
    return _typed(frame)


def read_jsonl(data: bytes, table: Table, factors: Iterable[str]) -> pd.DataFrame:
    """An export as a DataFrame. `factors` names the columns of a table that has no rows."""
    rows = [json.loads(line) for line in data.splitlines() if line.strip()]
    return frame_of(rows, list(rows[0]) if rows else columns_of(table, factors))


def frame_of(rows: list[Mapping[str, Any]], columns: list[str]) -> pd.DataFrame:
    """Rows of JSON values, typed as the same columns of a CSV file are."""

    def column(name: str) -> "pd.Series[Any]":
        values, kind = [row.get(name) for row in rows], kind_of(name)
        if kind in ("json", "level"):
            values = [None if each is None else level_to_text(each) for each in values]
        return pd.Series(values, dtype=_TYPES.get(kind, "str"))

    return _typed(pd.DataFrame({name: column(name) for name in columns}))


def factor_columns(factors: Mapping[str, Any]) -> dict[str, Any]:
    return {FACTOR_PREFIX + name: level for name, level in factors.items()}


def _typed(frame: pd.DataFrame) -> pd.DataFrame:
    """Levels as numbers where they all are, times as times, and NumPy's own types where nothing is missing."""
    for name in frame.columns:
        column = frame[name]
        if (
            kind_of(name) == "level"
            and (kind := kind_of_levels(texts := set(column.dropna().unique()))) != "json"
        ):
            column = column.map({each: level_from_text(each) for each in texts}).astype(
                _TYPES.get(kind, "str")
            )
        elif name == "sent_at":
            column = pd.to_datetime(column, utc=True)
        if column.dtype in ("Int64", "boolean") and not column.hasnans:
            column = column.astype("int64" if column.dtype == "Int64" else "bool")
        frame[name] = column
    return frame
