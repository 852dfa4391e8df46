"""A loopback model that answers after a fixed delay, with the time at which it answered as its reasoning."""

import asyncio
import sys
import time

from tests.support.model_server import ModelServer, Received


async def answer(_: Received) -> str:
    await asyncio.sleep(float(sys.argv[1]))
    return f"C\nAnswered at {time.time():.6f}"


if __name__ == "__main__":
    with ModelServer(answer) as server:
        print(f"{server.url}/v1", flush=True)
        sys.stdin.read()  # until the benchmark closes it
