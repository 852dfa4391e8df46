"""A loopback model that answers after a fixed delay."""

import sys

from tests.support.model_server import ModelServer

if __name__ == "__main__":
    with ModelServer(latency=float(sys.argv[1])) as server:
        print(f"{server.url}/v1", flush=True)
        sys.stdin.read()  # until the benchmark closes it
