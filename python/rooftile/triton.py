"""Rooftile inside Triton's autotuner.

>>> @triton.autotune(configs, key=["M", "N", "K"], prune_configs_by=rooftile.triton.prune(top=5))
... @triton.jit
... def matmul(a_ptr, b_ptr, c_ptr, M, N, K, ...): ...
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import Any, TypeAlias, TypedDict

from rooftile._device import Device, DeviceLike
from rooftile._errors import RooftileError
from rooftile._hooks import dynamo, names
from rooftile._hooks.choose import Gemm, check_top, choose, installed_triton_release
from rooftile._hooks.launch import Launch, Size, check_is_gemm
from rooftile._hooks.operands import find_operands
from rooftile._hooks.problem import find_gemm
from rooftile._hooks.propose import propose
from rooftile._hooks.refusals import NotModelled, Refusals
from rooftile._hooks.source import kernel_being_tuned, read_source
from rooftile._hooks.tiles import Options, TileNames
from rooftile._options import DTypeLike
from rooftile._prepared import prepare
from rooftile._typing import Unpack
from rooftile.detect import current_device

__all__ = ["KernelOptions", "prune"]

Config: TypeAlias = Any
"""A `triton.Config`."""
EarlyPrune: TypeAlias = Callable[..., Sequence[Config]]


class KernelOptions(TypedDict, total=False):
    """What `prune` finds by itself unless it is told."""

    # An argument's name, a number, or a function of the dict of arguments.
    m: Size
    n: Size
    k: Size
    batch: Size
    groups: Size
    # The same, or a key of the configs.
    block_m: Size
    block_n: Size
    block_k: Size
    group_m: Size
    split_k: Size
    # The names of the tensors.
    a: str
    b: str
    c: str
    # As for `rooftile.rank`.
    dtype: DTypeLike
    b_dtype: DTypeLike
    acc_dtype: DTypeLike
    out_dtype: DTypeLike
    layout: str
    scales: str
    group_size: int
    zero_points: bool
    accumulate: bool
    form: str
    divisible_by_16: bool
    reserved_shared_bytes: int
    triton_release: str


def prune(
    top: int = 5,
    *,
    device: DeviceLike | None = None,
    propose: bool = False,
    all_variants: bool = False,
    early_config_prune: EarlyPrune | None = None,
    **kernel: Unpack[KernelOptions],
) -> dict[str, Any]:
    """A value for `prune_configs_by` that keeps the `top` best of a GEMM's configs that launch.

    If the kernel cannot be ranked, it warns once and keeps them all.

    Args:
        top: How many configs Triton is to compile and time for each new key.
        device: The GPU to rank for. By default it is that of the tensors.
        propose: Let Rooftile's own configs compete with yours. Your kernel must be right for any tile.
        all_variants: Count as one the configs that differ only in options that Rooftile does not model, such
            as `waves_per_eu`, and keep them all.
        early_config_prune: Your own hook. Only what it lets through is ranked.
        kernel: What your kernel calls things, as in `m="rows"` or `block_k="DEPTH"`, and options of
            `rooftile.rank` that replace what was found, as in `dtype="awq"`.
    """
    check_top(top)
    if unknown := [key for key in kernel if key not in KernelOptions.__annotations__]:
        known = ", ".join(KernelOptions.__annotations__)
        raise RooftileError(f"prune has no option {unknown[0]}. A kernel's are {known}.", field=unknown[0])
    given: dict[str, Any] = {key: value for key, value in kernel.items() if value is not None}
    nameable = (*names.SIZES, *names.TILE, *names.OPERANDS)
    pruner = _Pruner(
        top,
        None if device is None else Device(device),
        all_variants,
        names={key: value for key, value in given.items() if key in nameable},
        overrides={key: value for key, value in given.items() if key not in nameable},
    )
    if pruner.overrides:  # A misspelt type is an error now, and not a warning at the first launch.
        prepare([], device=pruner.device or "h100-sxm", **pruner.overrides)
    traced = dynamo.traceable(pruner.traced_indices, list(pruner.names.values()))

    # A kernel may have an argument called `configs`.
    def hook(configs: Sequence[Config], named_args: Mapping[str, Any], /, **kwargs: object) -> list[Config]:
        def allowed(some: Sequence[Config]) -> list[Config]:
            return list(early_config_prune(some, named_args, **kwargs) if early_config_prune else some)

        own = allowed(configs)
        if not own:
            raise RooftileError("There are no configs, or your early_config_prune left none.")
        arguments = {**named_args, **kwargs}
        if dynamo.is_tracing():
            return traced(own, arguments)
        return pruner.prune(own, arguments, allowed if propose else None)

    return {"early_config_prune": hook}


@dataclass(frozen=True, eq=False)
class _Pruner:
    top: int
    device: Device | None
    all_variants: bool
    names: dict[str, Size]
    overrides: dict[str, Any]
    refusals: Refusals = field(default_factory=Refusals)

    def prune(
        self,
        configs: list[Config],
        arguments: Mapping[str, Any],
        allowed_proposals: Callable[[list[Config]], list[Config]] | None = None,
        is_traced: bool = False,
    ) -> list[Config]:
        kernel = kernel_being_tuned()
        try:
            source = read_source(kernel) if kernel else None
            launch = Launch({**(source.defaults if source else {}), **arguments}, self.names, source)
            options = [_options_of(config) for config in configs]
            tile = launch.tile_names(options)
            check_is_gemm(launch, tile)
            operands = find_operands(launch)
            if is_traced and not operands.are_known():
                raise NotModelled("Here torch.compile hides its tensor descriptors, or its dynamic sizes.")
            device = self.device or current_device(operands.gpu_index())
            gemm = self._overridden(find_gemm(launch, operands, device))
            candidates = configs
            if allowed_proposals:
                kept = _kept_parameters(launch, configs, tile, operands.has_descriptors())
                proposals = propose(options, tile, gemm, device, self.top, kept)
                made = [_like(configs[template], proposed) for template, proposed in proposals]
                candidates = configs + (made and allowed_proposals(made))
            options += map(_options_of, candidates[len(configs) :])
            return [candidates[at] for at in choose(options, tile, gemm, device, self.top, self.all_variants)]
        except Exception as fault:  # Without Rooftile the launch would go ahead, so it must with it.
            unnamed = f"the kernel of ({', '.join(arguments)})"
            self.refusals.warn(kernel or unnamed, kernel.__name__ if kernel else unnamed, fault)
            return configs

    def traced_indices(self, options: Sequence[Options], arguments: Mapping[str, Any]) -> list[int]:
        configs = [SimpleNamespace(kwargs=each) for each in options]
        indices = {id(config): index for index, config in enumerate(configs)}
        return [indices[id(config)] for config in self.prune(configs, arguments, is_traced=True)]

    def _overridden(self, gemm: Gemm) -> Gemm:
        found = {**gemm.options, "triton_release": installed_triton_release()}
        # A type may name a whole quantisation.
        if "dtype" in self.overrides:
            del found["b_dtype"]
        if self.overrides.keys() & {"dtype", "b_dtype", "scales"}:
            found = {key: found[key] for key in found if key not in ("scales", "group_size", "zero_points")}
        return replace(gemm, options=found | self.overrides)


def _options_of(config: Config) -> Options:
    return {**{key: value for key, value in vars(config).items() if key != "kwargs"}, **config.kwargs}


def _like(template: Config, options: Options) -> Config:
    config = copy.copy(template)
    config.kwargs = {key: value for key, value in options.items() if key not in vars(template)}
    vars(config).update({key: value for key, value in options.items() if key in vars(template)})
    return config


def _kept_parameters(
    launch: Launch, configs: list[Config], tile: TileNames, has_descriptors: bool
) -> set[str]:
    """Those that something outside the config was worked out from, so that a proposal may not change them."""
    tiles = [tile.tile(_options_of(config)) for config in configs]
    kept = set()
    # Only a config's own hook can give a descriptor another block shape.
    if has_descriptors and not all(config.pre_hook for config in configs):
        kept |= set(names.SIDES)
    # Rows that were sorted by group were padded to whole tiles too.
    if launch.grouping_argument():
        kept.add("block_m")
    if isinstance(launch.arguments.get("grid"), Sequence):
        kept |= {
            name for name in ("block_m", "block_n", "split_k") if len({each[name] for each in tiles}) == 1
        }
    return kept
