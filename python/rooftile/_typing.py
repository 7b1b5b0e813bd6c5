"""`Unpack` on every Python that the package supports, without depending on typing_extensions."""

import sys
from typing import TYPE_CHECKING, Generic, TypeVar

__all__ = ["Unpack"]

if TYPE_CHECKING:
    from typing_extensions import Unpack
elif sys.version_info >= (3, 11):
    from typing import Unpack
else:

    class Unpack(Generic[TypeVar("Options")]):
        """Lets `typing.get_type_hints` evaluate an annotation of `**options`."""
