"""A laboratory where language-model agents and classic policies play the iterated Prisoner's Dilemma."""

__version__ = "0.1.0"
