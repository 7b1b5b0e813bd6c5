"""Rooftile inside TorchInductor's max-autotune.

>>> rooftile.inductor.enable(top=5)
>>> model = torch.compile(model, mode="max-autotune")
"""

from __future__ import annotations

import functools
import hashlib
import inspect
import json
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack
from types import ModuleType
from typing import Any, TypeAlias

from rooftile._core import VERSION
from rooftile._device import Device, DeviceLike
from rooftile._errors import warn
from rooftile._hooks.choose import check_top
from rooftile._hooks.templates import Choice, Inputs, TemplatePruner

__all__ = ["disable", "enable", "is_enabled"]

Handler: TypeAlias = Any
"""An `InductorChoices`."""

_HOOK = "_finalize_template_configs"
_HOOK_PARAMETERS = ["self", "template_choices", "kernel_inputs", "templates", "op_name", "kwarg_overrides"]
_INPUT_METHODS = ("nodes", "device", "mat1mat2", "mnk_hinted", "shapes_hinted", "strides_hinted", "out_dtype")

_lock = threading.RLock()
_undo = ExitStack()
_pruner: TemplatePruner | None = None


def enable(
    top: int = 5, *, device: DeviceLike | None = None, propose: bool = False, all_variants: bool = False
) -> bool:
    """Has `torch.compile` time only the `top` best configs of each Triton matmul template, in every thread.

    It serves `mm`, `addmm`, `bmm`, `baddbmm`, `_int_mm` and `_scaled_mm` under max-autotune. ATen's choice
    stays, and so do those of templates that Rooftile does not model. A later call replaces the settings. The
    other arguments are those of `rooftile.triton.prune`. Functions that are compiled already stay as they are
    until `torch.compiler.reset()`.

    Returns:
        Whether it is on. Inductor's interface is private: where it differs, this warns and changes nothing.
    """
    global _pruner
    check_top(top)
    named = None if device is None else Device(device)
    try:
        _check_interface()
    except Exception as fault:
        torch = getattr(sys.modules.get("torch"), "__version__", None)
        cause = f"PyTorch {torch} has another interface than it knows" if torch else "PyTorch did not load"
        warn(f"Rooftile leaves TorchInductor as it is: {cause} ({fault}).")
        return False

    pruner = TemplatePruner(top, named, propose, all_variants)
    with _lock:
        disable()
        _join_cache_key(_fingerprint(pruner))
        _wrap_handlers()
        _pruner = pruner
    return True


def disable() -> None:
    """Undoes `enable`. What has been compiled stays as it is."""
    global _pruner
    with _lock:
        _pruner = None
        _undo.close()


def is_enabled() -> bool:
    """Whether `enable` is in force."""
    return _pruner is not None


def _check_interface() -> None:
    from torch._inductor import config
    from torch._inductor.choices import InductorChoices
    from torch._inductor.codecache import FxGraphHashDetails
    from torch._inductor.kernel_inputs import MMKernelInputs
    from torch._inductor.kernel_template_choice import KernelTemplateChoice
    from torch._inductor.virtualized import V

    def parameters(function: Callable[..., object]) -> list[str]:
        return list(inspect.signature(function).parameters)

    expected = {
        _HOOK: parameters(getattr(InductorChoices, _HOOK)) == _HOOK_PARAMETERS,
        "KernelTemplateChoice": parameters(KernelTemplateChoice)[:3]
        == ["template", "params", "extra_kwargs"],
        "MMKernelInputs": all(hasattr(MMKernelInputs, name) for name in _INPUT_METHODS),
        "V.choices": isinstance(vars(type(V)).get("choices"), property),
        "save_config_portable": "ignore_private_configs" in parameters(config.save_config_portable),
        "FxGraphHashDetails": "save_config_portable" in FxGraphHashDetails.__init__.__code__.co_names,
    }
    if changed := [name for name, holds in expected.items() if not holds]:
        raise TypeError(f"{changed[0]} has changed")


def _fingerprint(pruner: TemplatePruner) -> str:
    """Of all that decides which choices are kept. Inductor's own key has the present GPU and Triton."""
    model = Device("h100-sxm").model_version  # It is the same for every GPU.
    profile = pruner.device.profile if pruner.device else None
    settings = json.dumps([pruner.top, pruner.proposes, pruner.all_variants, profile])
    return f"{VERSION} {model} {hashlib.sha256(settings.encode()).hexdigest()}"


# Inductor has two places for a handler, `config.inductor_choices_class` and `V.set_choices_handler`. Each
# holds one handler for one thread; the first is ignored after a compile, and the second is not in the cache's
# key. So the next two functions leave both places to their other users, and wrap what reads them.


def _join_cache_key(fingerprint: str) -> None:
    from torch._inductor import config

    save = config.save_config_portable

    @functools.wraps(save)
    def save_with_fingerprint(**options: bool) -> dict[str, object]:
        saved: dict[str, object] = save(**options)
        # Only a cache's key asks for the private settings. Whoever else asks may load the result again.
        return saved if options.get("ignore_private_configs", True) else {**saved, "_rooftile": fingerprint}

    # The module's own `__setattr__` takes settings only.
    ModuleType.__setattr__(config, "save_config_portable", save_with_fingerprint)
    _undo.callback(ModuleType.__delattr__, config, "save_config_portable")


def _wrap_handlers() -> None:
    from torch._inductor.virtualized import V

    holder = type(V)
    installed = vars(holder)["choices"]
    holder.choices = property(lambda self: _with_pruning(installed.fget(self)))
    _undo.callback(setattr, holder, "choices", installed)


def _with_pruning(handler: Handler) -> Handler:
    """The same handler, with the same state, as an instance of a subclass that prunes what it offers."""
    if hasattr(handler, "_unpruned") or not hasattr(handler, _HOOK):
        return handler
    pruning: Any = object.__new__(_pruning_class(type(handler)))  # type: ignore[arg-type]
    pruning.__dict__ = vars(handler)
    pruning._unpruned = handler
    return pruning


@functools.cache
def _pruning_class(base: type) -> type:
    class RooftileChoices(base):  # type: ignore[misc]
        __slots__ = ("_unpruned",)

        def _finalize_template_configs(
            self,
            template_choices: object,
            kernel_inputs: Inputs,
            templates: object,
            op_name: str,
            kwarg_overrides: object = None,
        ) -> list[Choice]:
            choices: list[Choice] = super()._finalize_template_configs(
                template_choices, kernel_inputs, templates, op_name, kwarg_overrides
            )
            pruner = _pruner
            return pruner.prune(list(choices), kernel_inputs, op_name) if pruner else choices

        def __reduce__(self) -> tuple[Any, ...]:
            return _with_pruning, (self._unpruned,)

    return RooftileChoices
