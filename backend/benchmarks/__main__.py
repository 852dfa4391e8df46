"""Run the benchmarks named on the command line, or all of them."""

import os
import platform
import sys
from collections.abc import Callable, Iterable

from benchmarks import (
    classroom,
    functions,
    large_designs,
    large_writes,
    long_matches,
    model_calls,
    postgres_calls,
    start_up,
    tournaments,
    viewers,
)
from benchmarks.measuring import Figure

BENCHMARKS: dict[str, Callable[[], Iterable[Figure]]] = {
    "tournaments": tournaments.measure,
    "functions": functions.measure,
    "model-calls": model_calls.measure,
    "postgres-calls": postgres_calls.measure,
    "large-designs": large_designs.measure,
    "large-writes": large_writes.measure,
    "long-matches": long_matches.measure,
    "viewers": viewers.measure,
    "classroom": classroom.measure,
    "start-up": start_up.measure,
}


def main(names: list[str]) -> int:
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose from {', '.join(BENCHMARKS)}.")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    missed = 0
    for name in names or BENCHMARKS:
        for figure in BENCHMARKS[name]():
            print(
                f"{'met ' if figure.met else 'MISS'}  {figure.work}: {figure.measured} (target: {figure.target})",
                flush=True,
            )
            missed += not figure.met
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
