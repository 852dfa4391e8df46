"""Errors that a user can fix. Each message is a sentence that names the cause and the fix."""


class ArenaError(Exception):
    """The base of our errors. The API answers them as RFC 9457 problems, and commands print them as a sentence.

    `cause` holds for every front. `advice` speaks of the API's fields, and `field` names the one that looks
    wrong, so that the web app and the command line can give advice in their own terms.
    """

    status = 400
    code = "bad_request"

    def __init__(
        self, cause: str = "", *, field: str | None = None, advice: str = "", message: str = ""
    ) -> None:
        """`message` is the API's whole sentence, where that is not the cause followed by the advice."""
        super().__init__(message or (f"{cause} {advice}" if advice else cause))
        self.cause = cause
        self.field = field


class Invalid(ArenaError, ValueError):
    """Input that is wrong. It is also a ValueError, so that a pydantic validator may raise it."""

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
