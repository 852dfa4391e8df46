"""Reading a model's reply for the move that it states."""

# Raise it when any reply would be read differently. Each reading is stored with it, so that `verify` can tell
# a changed file from a changed reader.
READER_VERSION = 1
