"""Metrics, intervals and strategy estimation. No I/O."""
