"""What Rooftile raises, and what it warns with."""

import sys
import warnings


class RooftileError(ValueError):
    """A request that cannot be answered. Its message gives the cause, and then the way out."""

    def __init__(self, message: str, code: str = "bad_input", field: str = "") -> None:
        super().__init__(message)
        self.code = code
        """The kind of fault, such as `unknown_device`."""
        self.field = field
        """The option at fault, or empty."""


class RooftileWarning(UserWarning):
    """Something that affects an answer, such as a calibration that was ignored."""


def warn(message: str) -> None:
    """As from the caller's own line, however deep in the package this is."""
    level = 2
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("rooftile."):
        frame = frame.f_back
        level += 1
    warnings.warn(message, RooftileWarning, stacklevel=level)
