"""An experiment's data as tables, written page by page in three formats."""
