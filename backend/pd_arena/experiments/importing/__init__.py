"""Games played elsewhere, read from a CSV with one row for each round."""
