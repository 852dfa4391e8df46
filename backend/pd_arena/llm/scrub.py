"""Makes whatever a provider sends safe to store and show: no keys, and nothing that Postgres refuses."""

import json
import math
from collections.abc import Iterable
from typing import Any

from pd_arena.schema import storable

_MAX_DEPTH = 32


class Scrubber:
    def __init__(self, keys: Iterable[str]) -> None:
        # Local servers get dummy keys such as "x" or "none". Blanking those would garble replies.
        real = {key for key in keys if len(key) >= (8 if key.isalnum() else 5)}
        self._keys = sorted(real, key=len, reverse=True)

    def text(self, text: str) -> str:
        for key in self._keys:
            text = text.replace(key, "[key]")
        return storable(text)

    def parse(self, text: str) -> Any:
        """The JSON in a body, or None if it holds none."""
        try:
            return self._clean(json.loads(text.removeprefix("\ufeff"), strict=False), 0)
        except (ValueError, RecursionError):
            return None

    def _clean(self, value: Any, depth: int) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, float):
            return value if math.isfinite(value) else None
        if depth > _MAX_DEPTH:
            return None
        if isinstance(value, dict):
            return {self.text(name): self._clean(item, depth + 1) for name, item in value.items()}
        if isinstance(value, list):
            return [self._clean(item, depth + 1) for item in value]
        return value
