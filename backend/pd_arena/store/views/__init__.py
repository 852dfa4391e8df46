"""Stored rows as the API and the CLI show them."""
