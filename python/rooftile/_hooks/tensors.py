"""A kernel's arguments as plain values, whichever library made them."""

import math
import numbers
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

from rooftile._hooks.refusals import NotModelled

Argument: TypeAlias = Any  # Whatever a kernel is launched with.

# By the start of PyTorch's, NumPy's or Triton's name for a type.
_TYPES = {
    "fp64": ("float64", "fp64"),
    "fp32": ("float32", "fp32"),
    "fp16": ("float16", "fp16"),
    "bf16": ("bfloat16", "bf16"),
    "e8m0": ("float8_e8m0",),
    "fp8": ("float8", "fp8"),
    "fp4x2": ("float4",),
    "int8": ("int8", "uint8"),
    "int32": ("int32", "uint32"),
}
# What one stored element may hold, the likeliest first: how many values, and of what type.
_PACKINGS = {"fp4x2": [(2, "fp4")], "int8": [(1, "int8"), (2, "int4")], "int32": [(8, "int4"), (4, "int8")]}
RESULT_TYPES = ("fp64", "fp32", "fp16", "bf16", "fp8", "int8", "int32")


def type_name(dtype: object) -> str:
    """Rooftile's name for a library's type, or the library's own if there is none."""
    spelt = str(dtype).rpartition(".")[2]
    return next((name for name, starts in _TYPES.items() if spelt.startswith(starts)), spelt)


class Matrix(NamedTuple):
    """One way to read a tensor as an operand. `outer` is m or n, and `depth` is k."""

    batch: int
    outer: int
    depth: int
    dtype: str
    k_major: bool


class Tensor(NamedTuple):
    dtype: str
    shape: tuple[int, ...] = ()  # Empty where `warmup` was given a type alone.
    strides: tuple[int, ...] = ()
    gpu_index: int | None = None
    is_descriptor: bool = False

    def is_matrix(self) -> bool:
        return len(self.shape) >= 2

    def bits(self) -> int:
        return int(found[0]) if (found := re.search(r"\d+", self.dtype)) else 0

    def is_transposed(self) -> bool:
        return len(self.strides) >= 2 and self.strides[-2] == 1 and self.strides[-1] != 1

    def packings(self) -> list[tuple[int, str]]:
        return _PACKINGS.get(self.dtype, [(1, self.dtype)])

    def matrices(self, k_last: bool, flat_first: bool = False) -> Iterator[Matrix]:
        """Every reading, the likeliest first. Leading dimensions are a batch, or more rows."""
        *leading, rows, columns = self.shape
        stack = math.prod(leading)
        stacks = [(stack, rows), (1, stack * rows)][:: -1 if flat_first else 1]
        by_rows = not self.is_transposed()
        for count, dtype in self.packings():
            for last in (k_last, not k_last):
                for batch, height in stacks:
                    outer, depth = (height, columns) if last else (columns, height)
                    yield Matrix(batch, outer, depth * count, dtype, by_rows == last)
                    yield Matrix(batch, outer * count, depth, dtype, by_rows == last)


def plain_value(value: Argument) -> Argument:
    """A number or string without the wrapper of `tl.constexpr`, NumPy or a symbolic size."""
    if type(value).__name__ == "constexpr":
        value = value.value
    if type(value).__name__ == "SymInt":
        # Its `int()` would tie the compiled graph to this size.
        return value.node.hint
    return int(value) if isinstance(value, numbers.Integral) and not isinstance(value, bool) else value


def whole_number(value: object, name: str) -> int:
    number = plain_value(value)
    if isinstance(number, int) and not isinstance(number, bool):
        return number
    raise NotModelled(f"{name} is {value!r}, and not a whole number.")


def as_tensor(value: Argument) -> Tensor | None:
    """A tensor, a tensor descriptor, a `triton.reinterpret`, or the type that `warmup` takes for one."""
    if isinstance(value, Tensor):
        return value
    if type(value).__name__ == "dtype" and type(value).__module__ == "torch":
        return Tensor(type_name(value))
    is_descriptor = hasattr(value, "block_shape") and hasattr(value, "base")
    stored = value.base if is_descriptor else value
    if not hasattr(stored, "dtype") or isinstance(value, numbers.Number):
        return None
    shape = tuple(map(plain_value, getattr(value, "shape", ())))
    strides = value.stride() if hasattr(value, "stride") else getattr(value, "strides", ())
    place = getattr(stored, "device", None)
    return Tensor(
        type_name(stored.dtype),
        shape,
        tuple(map(plain_value, strides)),
        getattr(place, "index", None) if getattr(place, "type", None) == "cuda" else None,
        is_descriptor,
    )


def tensors_of(arguments: Mapping[str, object]) -> dict[str, Tensor]:
    return {name: tensor for name, value in arguments.items() if (tensor := as_tensor(value)) is not None}
