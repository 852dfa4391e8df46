"""Games played elsewhere, read from a table of rounds, of players' rounds, or of whole matches."""
