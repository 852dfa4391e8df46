"""From played matches to results, comparisons and estimated strategies. No I/O."""
