"""Reads of the database, shaped for pages and exports."""
