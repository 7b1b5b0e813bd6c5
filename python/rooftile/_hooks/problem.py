"""The GEMM that a Triton launch computes: its sizes, layout, form, types and scales."""

import math
import os
from typing import Any

from rooftile._device import Device
from rooftile._hooks import names
from rooftile._hooks.choose import Gemm, has_tf32, has_tma
from rooftile._hooks.launch import NAME_THE_SIZES, Launch
from rooftile._hooks.names import matching, stem
from rooftile._hooks.operands import Operands, Reading, read_shapes
from rooftile._hooks.refusals import NotModelled
from rooftile._hooks.tensors import RESULT_TYPES, Matrix, Tensor, plain_value, tensors_of

_SCALE_BLOCK = 128
_MX_GROUP = 32
_MICROSCALES = {"e8m0": "mx", "int8": "mx", "fp8": "nvfp4"}  # By the type of the scales.


def find_gemm(launch: Launch, operands: Operands, device: Device) -> Gemm:
    reading = read_shapes(launch, operands) or _without_shapes(launch, operands)
    a, b = reading.a, reading.b
    batch = launch.sizes()["batch"] if "batch" in launch.given else max(a.batch, b.batch)
    a_k_major = _is_k_major(launch, operands, "a", "m", a.k_major)
    b_k_major = _is_k_major(launch, operands, "b", "n", b.k_major)
    options: dict[str, Any] = {
        "batch": batch or 1,
        "groups": reading.groups or 1,
        "layout": ("r" if a_k_major else "c") + ("c" if b_k_major else "r"),
        "form": _form(launch, operands, device),
        **_types(launch, a, b._replace(batch=b.batch * reading.groups or 1), device),
    }
    if (c := operands.tensors.get("c")) and c.dtype in RESULT_TYPES:
        options["out_dtype"] = c.dtype
    # Any config serves an empty batch, but Triton would compile them all for it.
    return Gemm(a.outer or 1, b.outer or 1, a.depth or 1, options)


def _without_shapes(launch: Launch, operands: Operands) -> Reading:
    """For flat tensors, and for buffers of another size than the problem."""
    sizes = launch.sizes()
    if (grouping := launch.grouping_argument()) and not launch.is_declared_gemm():
        raise NotModelled(
            f"Its argument {grouping} suggests a grouped GEMM, whose sizes its tensors do not show. Name "
            "them, as in prune(m=..., n=..., k=..., groups=..., dtype=...), where m is all groups' rows."
        )
    if missing := [key for key in "mnk" if key not in sizes]:
        raise NotModelled(
            f"It has no {missing[0].upper()} by any usual name, and its tensors' shapes are not a GEMM's. "
            + NAME_THE_SIZES
        )
    most_dimensions = 2 if operands.are_named else 1
    if not launch.is_declared_gemm() and any(
        len(t.shape) > most_dimensions for t in operands.tensors.values()
    ):
        shape = "x".join(str(sizes[key]) for key in "mnk")
        raise NotModelled(f"Its tensors' shapes are not those of a {shape} GEMM. {NAME_THE_SIZES}")
    a = operands.tensors.get("a", Tensor("bf16"))
    b = operands.tensors.get("b", Tensor(a.dtype))
    b_k_major = b.is_transposed() or not b.is_matrix() or b.shape[-2] < sizes["k"] <= b.shape[-1]
    return Reading(
        Matrix(sizes.get("batch", 1), sizes["m"], sizes["k"], a.packings()[0][1], not a.is_transposed()),
        Matrix(1, sizes["n"], sizes["k"], b.packings()[0][1], b_k_major),
        sizes["groups"] if "groups" in launch.given else 1,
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
    # Blocks of 128x128 may have e8m0 scales too, but far fewer.
    if scales.dtype in _MICROSCALES and math.prod(scales.shape) >= b.outer * b.depth // _MX_GROUP:
        return {"scales": _MICROSCALES[scales.dtype]}
    if sum(size > 1 for size in scales.shape) < 2:
        is_one_block_wide = b.outer <= _SCALE_BLOCK < b.depth and scales.is_matrix()
        count = math.prod(scales.shape)
        has_blocks = is_one_block_wide and count == math.ceil(b.depth / _SCALE_BLOCK) != b.outer
        return {"scales": "block"} if has_blocks else {}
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
