"""Rooms, in which a class plays from its phones. A room is an experiment whose matches the lecturer starts."""
