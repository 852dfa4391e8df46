"""Prompts, providers, prices and the reading of replies."""
