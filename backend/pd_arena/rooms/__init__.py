"""Classrooms: their plans, pairings, codes and standings. No database."""
