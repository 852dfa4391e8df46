"""Reading a model's reply for the move that it states."""
