"""The Python interface, and what the commands share with it. Its public names are in `pd_arena.__all__`."""
