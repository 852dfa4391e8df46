"""The `pd-arena` command."""
