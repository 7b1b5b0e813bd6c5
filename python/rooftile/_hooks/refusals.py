"""Saying why a hook prunes nothing."""

from collections.abc import Hashable

from rooftile._errors import RooftileError, warn


class NotModelled(Exception):
    """Why a kernel cannot be ranked, in sentences."""


class Refusals:
    """Warns once about each kernel."""

    def __init__(self) -> None:
        self._warned: set[Hashable] = set()

    def warn(self, kernel: Hashable, name: str, fault: Exception) -> None:
        if kernel in self._warned:
            return
        self._warned.add(kernel)
        is_foreseen = isinstance(fault, NotModelled | RooftileError)
        cause = str(fault) if is_foreseen else f"Reading it failed with {fault!r}."
        warn(f"Rooftile keeps every config of {name}. {cause}")
