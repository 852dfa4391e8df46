"""One call to a model, from its limits and budget to its row in the call log."""
