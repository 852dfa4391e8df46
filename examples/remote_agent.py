"""A remote agent that forgives three defections, and no more. Run this file, and then, in another terminal:

PD_ARENA_AGENTS='{"bob": {"url": "http://127.0.0.1:9000"}}' pd-arena play bob random-50
"""

from typing import Any

import uvicorn
from fastapi import FastAPI

app = FastAPI()


@app.post("/")
def decide(view: dict[str, Any]) -> dict[str, Any]:
    strikes = view["memory"].get("strikes", 0) + view["other"].endswith("D")
    return {
        "move": "D" if strikes > 3 else "C",
        "reasoning": f"They have defected {strikes} times.",
        "memory": {"strikes": strikes},  # the next round's view has this
    }


if __name__ == "__main__":
    uvicorn.run(app, port=9000)
