"""The errors that askew raises on purpose."""

from pydantic import ValidationError

from askew.core.secrets import hide


class InputError(Exception):
    """A file, model or setting cannot be used. The message names it and the cause."""


class ModelError(Exception):
    """The model failed on one round. That round is recorded as an error and the run goes on."""


class Stopped(Exception):
    """The run cannot go on for now. It is summed up as it stands, and the same command resumes it."""

    def __init__(self, reason: str, *, by_user: bool) -> None:
        super().__init__(reason)
        self.by_user = by_user  # by a limit that they set


def describe(error: BaseException) -> str:
    """One short line about somebody else's exception."""
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        message = first["msg"].removeprefix("Value error, ")
        return f"{place}: {message}" if place else message
    if isinstance(error, InputError | ModelError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return hide(error.strerror)
    return f"{type(error).__name__}: {hide(' '.join(str(error).split())[:3000])[:300]}".removesuffix(": ")
