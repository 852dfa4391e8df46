"""Errors that a user can mend. Each message is a sentence that names the cause and the mend."""


class ArenaError(Exception):
    """The API answers these as RFC 9457 problems, and the CLI prints them without a traceback."""

    status = 400
    code = "bad_request"


class Invalid(ArenaError, ValueError):
    """Also a ValueError, so that a pydantic validator may raise it."""

    status = 422
    code = "invalid"


class NotFound(ArenaError):
    status = 404
    code = "not_found"


class Conflict(ArenaError):
    status = 409
    code = "conflict"


class TooLarge(ArenaError):
    status = 413
    code = "too_large"


class Unavailable(ArenaError):
    status = 503
    code = "unavailable"
