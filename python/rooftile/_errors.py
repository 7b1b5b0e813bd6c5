"""What Rooftile raises, and what it warns with."""

from __future__ import annotations

from rooftile.types import ErrorCode


class RooftileError(ValueError):
    """A request that cannot be answered. Its message gives the cause, and then the way out."""

    def __init__(self, message: str, code: ErrorCode = "bad_input", field: str = "") -> None:
        super().__init__(message)
        self.code = code
        """The kind of fault, such as `unknown_device`."""
        self.field = field
        """The option at fault, or empty."""


class RooftileWarning(UserWarning):
    """Something that colours an answer, such as a calibration that was ignored."""
