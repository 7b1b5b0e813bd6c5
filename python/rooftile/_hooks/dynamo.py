"""A Triton kernel inside `torch.compile`, where Dynamo traces the hook and cannot enter the native module."""

import sys
from collections.abc import Callable, Mapping
from itertools import chain
from typing import Any, TypeVar

from rooftile._hooks import names

Function = TypeVar("Function", bound=Callable[..., Any])


def is_tracing() -> bool:
    return "torch._dynamo" in sys.modules and bool(sys.modules["torch"].compiler.is_dynamo_compiling())


def untraced(function: Function) -> Function:
    """`torch.compiler.assume_constant_result`, without importing PyTorch. Dynamo calls it with constants."""
    function._dynamo_marked_constant = True  # type: ignore[attr-defined]
    return function


def as_constants(
    arguments: Mapping[str, Any], named: tuple[str, ...]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The plain arguments, and the fields of each tensor's `Tensor`. `named` are those that the user named.

    Dynamo traces this, and gives up if asked for a tensor descriptor's type. So it goes by names.
    """
    import torch

    plain: dict[str, Any] = {}
    tensors: dict[str, Any] = {}
    for name, value in arguments.items():
        if torch.is_tensor(value):
            shape = tuple([_hint(size) for size in value.shape])
            strides = tuple([_hint(stride) for stride in value.stride()])
            tensors[name] = (value.dtype, shape, strides, value.device.index)
        elif not _is_read(name, named):
            plain[name] = None
        elif isinstance(value, (bool, str)):
            plain[name] = value
        else:
            plain[name] = _hint(value) if isinstance(value, int) else None
    return plain, tensors


@untraced
def _is_read(name: str, named: tuple[str, ...]) -> bool:
    usual = chain(names.PRECISION, *names.SIZES.values(), *names.TILE.values())
    is_operand = any(names.stem(name) in spellings for spellings in names.OPERANDS.values())
    return not is_operand and (name in named or "stride" in name or names.fold(name) in usual)


def _hint(size: int) -> object:
    """A dynamic size's present value, without a guard on it. None in a release that cannot give it."""
    from torch.fx.experimental import symbolic_shapes

    if hasattr(symbolic_shapes, "optimization_hint"):
        return symbolic_shapes.optimization_hint(size)
    return int(size) if symbolic_shapes.has_static_value(size) else None
