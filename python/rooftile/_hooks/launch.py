"""From the arguments of a Triton launch to the GEMM that it computes."""

import itertools
import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rooftile._device import Device
from rooftile._hooks import names
from rooftile._hooks.choose import Gemm, has_tf32, has_tma
from rooftile._hooks.names import fold, matching, stem
from rooftile._hooks.refusals import NotModelled
from rooftile._hooks.source import Source
from rooftile._hooks.tensors import RESULT_TYPES, Matrix, Tensor, plain_value, tensors_of, whole_number
from rooftile._hooks.tiles import TileNames

Size = str | int | Callable[[Mapping[str, Any]], int]

_SCALE_BLOCK = 128
_ADVICE = "If it is one GEMM, name its sizes, as in prune(m=..., n=..., k=...)."


@dataclass(frozen=True)
class Launch:
    """One call of a kernel. `given` has the user's names for sizes, operands and tile parameters."""

    arguments: Mapping[str, Any]
    given: Mapping[str, Size]
    source: Source | None

    def is_vouched_for(self) -> bool:
        """Whoever names a kernel's sizes or operands says that it is a GEMM."""
        return any(key in self.given for key in "mnkab")

    def value(self, key: str) -> object:
        """Of what the user gave for `key`."""
        given = self.given[key]
        if not isinstance(given, str):
            return given(self.arguments) if callable(given) else given
        if given not in self.arguments:
            raise NotModelled(f'It has no argument "{given}", which was named as {key}.')
        return self.arguments[given]

    def numbers(self) -> dict[str, int]:
        values = {name: plain_value(value) for name, value in self.arguments.items()}
        return {name: value for name, value in values.items() if type(value) is int}

    def tile_names(self, configs: Sequence[Mapping[str, object]]) -> TileNames:
        tuned = dict.fromkeys(key for config in configs for key in config)
        # `bk` and `sk` are strides as often as not.
        passed = {name: value for name, value in self.numbers().items() if len(name) > 2 or name.isupper()}
        keys, fixed = {}, {}
        for parameter, usual in names.TILE.items():
            given = self.given.get(parameter)
            found = matching(tuned, usual) if given is None else [key for key in tuned if key == given]
            if len(found) > 1:
                raise NotModelled(f"Either of {found[0]} and {found[1]} could be {parameter}. Name it.")
            if found:
                keys[parameter] = found[0]
            if given is not None and not found:
                fixed[parameter] = whole_number(self.value(parameter), parameter)
            elif constant := [name for name in found or matching(passed, usual) if name in passed]:
                fixed[parameter] = passed[constant[0]]
            elif not found and parameter in names.SIDES:
                raise NotModelled(
                    f"It has no {parameter.upper()} by any usual name, so it may be no GEMM. If it is one, "
                    f'name that side of its tile, as in prune({parameter}="...").'
                )
        return TileNames(keys, fixed)


@dataclass(frozen=True)
class Operands:
    """The tensors of A, B and C, of those that were found, and their arguments' names."""

    tensors: dict[str, Tensor]
    arguments: dict[str, str]
    are_named: bool  # A and B were found by their names, and not by their places.

    def are_known(self) -> bool:
        return all(role in self.tensors and None not in self.tensors[role].shape for role in "ab")

    def has_descriptors(self) -> bool:
        return any(tensor.is_descriptor for tensor in self.tensors.values())

    def gpu_index(self) -> int | None:
        return next((each.gpu_index for each in self.tensors.values() if each.gpu_index is not None), None)


def check_is_gemm(launch: Launch, tile: TileNames) -> None:
    """Refuses kernels that resemble a GEMM."""
    if launch.is_vouched_for():
        return
    stems = {stem(name): name for name in launch.arguments}
    for kind, marks in names.OTHER_KERNELS.items():
        if mark := next((stems[mark] for mark in marks if mark in stems), None):
            raise NotModelled(f"Its argument {mark} suggests {kind}. {_ADVICE}")
    if {"q", "k", "v"} <= set(map(stem, tensors_of(launch.arguments))):
        raise NotModelled(f"Its tensors q, k and v suggest attention. {_ADVICE}")

    source = launch.source
    if source is None:
        return
    if source.products == 0 and "load" in source.calls:
        raise NotModelled(f"It does not call tl.dot. {_ADVICE}")
    if source.products > 1:
        raise NotModelled(f"Its loop multiplies {source.products} pairs of tiles. {_ADVICE}")

    def loops_over(side: str) -> bool:
        spellings = (
            *names.SIZES[side],
            *names.TILE[f"block_{side}"],
            fold(tile.keys.get(f"block_{side}", "")),
        )
        return bool(matching(source.loop_names, spellings))

    if (loops_over("m") or loops_over("n")) and not loops_over("k"):
        raise NotModelled(f"Its loop does not run along K. {_ADVICE}")


def find_operands(launch: Launch) -> Operands:
    """By the user's names, then by the usual ones, and then in the order of the arguments."""
    tensors = tensors_of(launch.arguments)
    chosen: dict[str, str] = {}
    for role in names.OPERANDS:
        if role in launch.given:
            chosen[role] = str(launch.given[role])
            if chosen[role] not in tensors:
                raise NotModelled(f'It has no tensor "{chosen[role]}", which was named as {role}.')

    def take(role: str, candidates: list[str]) -> None:
        free = [name for name in candidates if name not in chosen.values()]
        if free and role not in chosen:
            chosen[role] = free[0]

    # A vector beside matrices is a bias or a scale, even if it is called `b`.
    matrices = [name for name, tensor in tensors.items() if tensor.is_matrix()]
    eligible = matrices if len(matrices) >= 2 else list(tensors)
    eligible = [name for name in eligible if not any(part in fold(name) for part in names.AUXILIARY)]
    for role, usual in names.OPERANDS.items():
        take(role, [name for wanted in usual for name in eligible if stem(name) == wanted])
    are_named = "a" in chosen and "b" in chosen
    for role in names.OPERANDS:
        take(role, [name for name in eligible if stem(name) not in ("as", *names.B_SCALES)])
    return Operands({role: tensors[name] for role, name in chosen.items()}, chosen, are_named)


def find_gemm(launch: Launch, operands: Operands, device: Device) -> Gemm:
    sizes = _named_sizes(launch)
    a, b = _read_shapes(operands, sizes) or _without_shapes(launch, operands, sizes)
    batch = sizes["batch"] if "batch" in launch.given else max(a.batch, b.batch)
    a_k_major = _is_k_major(launch, operands, "a", "m", a.k_major)
    b_k_major = _is_k_major(launch, operands, "b", "n", b.k_major)
    options: dict[str, Any] = {
        "batch": batch or 1,
        "layout": ("r" if a_k_major else "c") + ("c" if b_k_major else "r"),
        "form": _form(launch, operands, device),
        **_types(launch, a, b, device),
    }
    if (c := operands.tensors.get("c")) and c.dtype in RESULT_TYPES:
        options["out_dtype"] = c.dtype
    # Any config serves an empty batch, but Triton would compile them all for it.
    return Gemm(a.outer or 1, b.outer or 1, a.depth or 1, options)


def _named_sizes(launch: Launch) -> dict[str, int]:
    numbers = launch.numbers()
    sizes = {}
    for key, usual in names.SIZES.items():
        if key in launch.given:
            sizes[key] = whole_number(launch.value(key), key)
        elif found := matching(numbers, usual):
            sizes[key] = numbers[found[0]]
    return sizes


def _read_shapes(operands: Operands, sizes: dict[str, int]) -> tuple[Matrix, Matrix] | None:
    """The likeliest reading of A and B that agrees with C, and with the sizes that have names."""
    a, b, c = map(operands.tensors.get, "abc")
    if not (a and b and a.is_matrix() and b.is_matrix()):
        return None
    # This settles a square B. Linear layers and TMA kernels store it as [n, k].
    is_linear = b.is_descriptor or stem(operands.arguments["b"]) in names.WEIGHTS
    results = {(each.outer, each.depth) for each in c.matrices(k_last=True)} if c and c.is_matrix() else None
    for left, right in itertools.product(
        a.matrices(k_last=True, flat_first=len(b.shape) == 2),
        b.matrices(k_last=is_linear and not b.is_transposed()),
    ):
        read = {"m": left.outer, "n": right.outer, "k": left.depth}
        if (
            left.depth == right.depth
            and (left.batch == right.batch or 1 in (left.batch, right.batch))
            and all(sizes.get(key, size) == size for key, size in read.items())
            and (results is None or (left.outer, right.outer) in results)
        ):
            return left, right
    return None


def _without_shapes(launch: Launch, operands: Operands, sizes: dict[str, int]) -> tuple[Matrix, Matrix]:
    """For flat tensors, and for buffers of another size than the problem."""
    if missing := [key for key in "mnk" if key not in sizes]:
        raise NotModelled(
            f"It has no {missing[0].upper()} by any usual name, and its tensors' shapes are not a GEMM's. "
            + _ADVICE
        )
    most_dimensions = 2 if operands.are_named else 1
    if not launch.is_vouched_for() and any(len(t.shape) > most_dimensions for t in operands.tensors.values()):
        shape = "x".join(str(sizes[key]) for key in "mnk")
        raise NotModelled(f"Its tensors' shapes are not those of a {shape} GEMM. {_ADVICE}")
    a = operands.tensors.get("a", Tensor("bf16"))
    b = operands.tensors.get("b", Tensor(a.dtype))
    b_k_major = b.is_transposed() or not b.is_matrix() or b.shape[-2] < sizes["k"] <= b.shape[-1]
    return (
        Matrix(sizes.get("batch", 1), sizes["m"], sizes["k"], a.packings()[0][1], not a.is_transposed()),
        Matrix(1, sizes["n"], sizes["k"], b.packings()[0][1], b_k_major),
    )


def _is_k_major(launch: Launch, operands: Operands, role: str, outer: str, by_shape: bool) -> bool:
    """Strides that are passed say how the kernel walks a tensor, whatever its shape."""
    numbers = launch.numbers()
    tensors = (role, stem(operands.arguments.get(role, role)))

    def is_unit(side: str) -> bool:
        usual = [name for t in tensors for name in (f"stride{t}{side}", f"{t}stride{side}", f"s{t}{side}")]
        return any(numbers[name] == 1 for name in matching(numbers, usual))

    return is_unit("k") or (by_shape and not is_unit(outer))


def _form(launch: Launch, operands: Operands, device: Device) -> str:
    source = launch.source
    tma = operands.has_descriptors()
    persistent = bool(matching(launch.arguments, names.PERSISTENT))
    if source:
        tma = tma or any(call.endswith("make_tensor_descriptor") for call in source.calls)
        # A loop over tiles that is not flattened needs no more shared memory than a plain kernel.
        persistent = source.flattens or (persistent and not source.has_outer_loop)
    # Without a TMA unit, Triton turns descriptors into pointers.
    if tma and has_tma(device):
        return "persistent_tma" if persistent else "tma"
    return "persistent" if persistent else "plain"


def _types(launch: Launch, a: Matrix, b: Matrix, device: Device) -> dict[str, Any]:
    scales = _scales(launch, a, b)
    renamed = {"fp32": "tf32"} if _uses_tf32(launch, device) else {}
    if scales.get("scales") in ("mx", "nvfp4"):
        renamed = {"int4": "fp4", "int8": "fp8"}  # `tl.dot_scaled` takes them as bytes.
    return {"dtype": renamed.get(a.dtype, a.dtype), "b_dtype": renamed.get(b.dtype, b.dtype), **scales}


def _scales(launch: Launch, a: Matrix, b: Matrix) -> dict[str, Any]:
    """Those that the main loop applies. One for each tensor or column belongs to the epilogue."""
    tensors = {stem(name): tensor for name, tensor in tensors_of(launch.arguments).items()}
    scales = next((tensors[name] for name in names.B_SCALES if name in tensors), None)
    if scales is None:
        return {}
    if sum(size > 1 for size in scales.shape) < 2:
        is_one_block_wide = b.outer <= _SCALE_BLOCK < b.depth and scales.is_matrix()
        count = math.prod(scales.shape)
        has_blocks = is_one_block_wide and count == math.ceil(b.depth / _SCALE_BLOCK) != b.outer
        return {"scales": "block"} if has_blocks else {}
    if scales.dtype in ("e8m0", "int8"):
        return {"scales": "mx"}
    if scales.dtype == "fp8":
        return {"scales": "nvfp4"}
    if b.outer not in scales.shape:
        return {"scales": "block"}
    count = math.prod(scales.shape) // b.batch
    if count == b.outer:
        return {}
    if a.dtype == b.dtype:
        return {"scales": "group"}
    has_zero_points = any(name in tensors for name in names.ZERO_POINTS)
    return {"scales": "group", "group_size": b.outer * b.depth // count, "zero_points": has_zero_points}


def _uses_tf32(launch: Launch, device: Device) -> bool:
    """`tl.dot` rounds fp32 to tf32 unless it is told not to, and on AMD only if it is told to."""
    passed = [plain_value(launch.arguments[name]) for name in matching(launch.arguments, names.PRECISION)]
    written = launch.source.precision if launch.source else None
    default = os.environ.get("TRITON_F32_DEFAULT") or device.arch.startswith("sm_")
    precision = next(each for each in (written, *passed, default) if each is not None)
    return precision in (True, "tf32", "tf32x3") and has_tf32(device)
