"""Lists of independent questions put to one agent: probes of its strategy, and comprehension checks."""
