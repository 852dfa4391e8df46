"""Published data sets, which are not distributed with PD Arena."""

from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[4] / "shared" / "data"


def published(name):
    if not (FOLDER / name).exists():
        pytest.skip(f"{name} is not distributed with PD Arena; put it in ../shared/data")
    return (FOLDER / name).read_bytes()
