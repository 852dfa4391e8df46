"""The released names of OpenAPI schemas whose classes are called something else."""

import json
from functools import cache
from typing import Any

from fastapi import FastAPI

# By class: the schema's name, and its title.
_RELEASED = {
    "Likeness": ("pd_arena__analysis__nearest__Likeness", "Likeness"),
    "NearbyStrategy": ("pd_arena__experiments__inquiries__distilling__Likeness", "Likeness"),
    "ResultsPlayer": ("Player", "Player"),
}


def keep_schema_names(app: FastAPI) -> None:
    generate = app.openapi

    @cache
    def openapi() -> dict[str, Any]:
        text = json.dumps(generate())
        for name, (released, _) in _RELEASED.items():
            text = text.replace(f'"#/components/schemas/{name}"', f'"#/components/schemas/{released}"')
        document: dict[str, Any] = json.loads(text)
        schemas = document["components"]["schemas"]
        schemas |= {
            released: schemas.pop(name) | {"title": title} for name, (released, title) in _RELEASED.items()
        }
        document["components"]["schemas"] = dict(sorted(schemas.items()))
        return document

    app.openapi = openapi  # type: ignore[method-assign]
