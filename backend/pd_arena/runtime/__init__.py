"""The match loop, scheduling, limits, budgets and the live feed."""
