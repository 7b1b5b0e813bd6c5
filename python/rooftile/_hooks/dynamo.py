"""A Triton kernel inside `torch.compile`, where Dynamo traces the hook and cannot enter the native module."""

import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import chain
from typing import Any, TypeVar

from rooftile._hooks import names
from rooftile._hooks.tensors import Tensor, type_name
from rooftile._hooks.tiles import Options

Function = TypeVar("Function", bound=Callable[..., Any])
Choose = Callable[[Sequence[Options], dict[str, Any]], list[int]]


def is_tracing() -> bool:
    return "torch._dynamo" in sys.modules and bool(sys.modules["torch"].compiler.is_dynamo_compiling())


def traceable(
    choose: Choose, named: Collection[object]
) -> Callable[[Sequence[Any], Mapping[str, Any]], list[Any]]:
    """A function from configs and arguments to the chosen configs. `named` are the user's own names.

    Dynamo traces it, and it hands `choose` nothing but constants.
    """
    usual = set(chain(names.PRECISION, *names.SIZES.values(), *names.TILE.values()))

    # Dynamo gives up if it is asked for a tensor descriptor's type, so numbers are known by their names.
    @_untraced
    def is_read(name: str) -> bool:
        is_operand = any(names.stem(name) in spellings for spellings in names.OPERANDS.values())
        return not is_operand and (name in named or "stride" in name or names.fold(name) in usual)

    @_untraced
    def indices(
        configs: Sequence[Options], plain: dict[str, Any], tensors: dict[str, Any]
    ) -> tuple[int, ...]:
        described = {name: Tensor(type_name(dtype), *rest) for name, (dtype, *rest) in tensors.items()}
        return tuple(choose(configs, plain | described))

    def prune(configs: Sequence[Any], arguments: Mapping[str, Any]) -> list[Any]:
        import torch

        plain, tensors = {}, {}
        for name, value in arguments.items():
            if torch.is_tensor(value):
                shape = tuple([_hint(size) for size in value.shape])
                strides = tuple([_hint(stride) for stride in value.stride()])
                tensors[name] = (value.dtype, shape, strides, value.device.index)
            else:
                plain[name] = _hint(value) if is_read(name) else None
        options = [{key: _fixed(value) for key, value in config.all_kwargs().items()} for config in configs]
        return [configs[index] for index in indices(options, plain, tensors)]

    return prune


def _untraced(function: Function) -> Function:
    """`torch.compiler.assume_constant_result`, without importing PyTorch."""
    function._dynamo_marked_constant = True  # type: ignore[attr-defined]
    return function


def _fixed(option: object) -> object:
    """Under `dynamic=True`, even a config's numbers are symbols."""
    from torch.fx.experimental.symbolic_shapes import guard_scalar

    return guard_scalar(option) if isinstance(option, (int, float)) else option


def _hint(value: object) -> object:
    """A dynamic size's present value, without a guard on it. None in a release that cannot give it."""
    from torch.fx.experimental import symbolic_shapes

    if isinstance(value, (bool, str)):
        return value
    if not isinstance(value, int):
        return None
    if hasattr(symbolic_shapes, "optimization_hint"):
        return symbolic_shapes.optimization_hint(value)
    return _fixed(value) if symbolic_shapes.has_static_value(value) else None
