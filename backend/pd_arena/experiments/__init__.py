"""Designs, their expansion into matches, results, and files in and out."""
