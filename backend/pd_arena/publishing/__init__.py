"""Saved runs: their manifest, and checking that their figures follow from their replies. No database."""
