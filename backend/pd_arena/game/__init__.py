"""Moves, payoffs, seeded draws, policies and the batch engine. No I/O."""
