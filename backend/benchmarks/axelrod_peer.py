"""The same tournament in Axelrod. Run by the peer's own Python; prints the seconds that it took."""

import sys
import time

import axelrod

if __name__ == "__main__":
    players = [
        axelrod.Cooperator(),
        axelrod.Defector(),
        axelrod.TitForTat(),
        axelrod.Grudger(),
        axelrod.GTFT(p=1 / 3),
        axelrod.WinStayLoseShift(),
        *(axelrod.Random(alpha) for alpha in (0, 0.25, 0.5, 0.75, 1)),
    ]
    tournament = axelrod.Tournament(players, turns=200, repetitions=int(sys.argv[1]), noise=0.05, seed=1)
    started = time.perf_counter()
    tournament.play(processes=2, progress_bar=False)
    print(time.perf_counter() - started)
