"""The slow network in a process of its own, so that it does not share the benchmark's GIL."""

import sys

from tests.support.slow_network import SlowNetwork

if __name__ == "__main__":
    with SlowNetwork(int(sys.argv[1]), float(sys.argv[2])) as network:
        print(network.port, flush=True)
        sys.stdin.read()  # until the benchmark closes it
