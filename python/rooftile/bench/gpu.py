"""The GPU that is timed, and the types that it computes in."""

import os
from typing import NamedTuple

import torch
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

INTERPRETED = os.environ.get("TRITON_INTERPRET") == "1"
INSTALLED_RELEASE = ".".join(triton.__version__.split(".")[:2])
MIB = 2**20


class CannotStartError(Exception):
    """Nothing can be timed, for a reason that the user can mend."""


class NoGpuError(CannotStartError):
    """This machine has no GPU that PyTorch and Triton can use."""


class Gpu(NamedTuple):
    name: str
    target: GPUTarget | None = None  # The interpreter has none.
    number: int = 0
    memory_bytes: int = 0
    flush_bytes: int = 1  # Reading this much leaves nothing older in any cache.

    @property
    def arch(self) -> str:
        if self.target is None:
            return ""
        return f"sm_{self.target.arch}" if self.target.backend == "cuda" else str(self.target.arch)


def find_gpu() -> Gpu:
    """PyTorch's current GPU."""
    if INTERPRETED:
        return Gpu("interpreter")
    if not torch.cuda.is_available():
        raise NoGpuError(
            f"PyTorch {torch.__version__} sees no GPU, so nothing can be timed. "
            "To check the configs on the CPU, set TRITON_INTERPRET=1."
        )
    try:
        target = triton.runtime.driver.active.get_current_target()
    except Exception as error:  # Starting its driver runs a C compiler, which fails in many ways.
        raise NoGpuError(
            f"Triton cannot use the GPU: {error}. It needs a C compiler and Python's headers."
        ) from error
    number = torch.cuda.current_device()
    properties = torch.cuda.get_device_properties(number)
    # No driver reports AMD's Infinity Cache, which holds up to 256 MiB.
    flush_bytes = 512 * MIB if target.backend == "hip" else 4 * properties.L2_cache_size
    return Gpu(properties.name, target, number, properties.total_memory, flush_bytes)


def bits_of(dtype: str) -> int:
    return int(dtype.lstrip("bfinpt"))


def types_of(dtype: str, gpu: Gpu) -> tuple[torch.dtype, tl.dtype]:
    """PyTorch's and Triton's types for one of ours. A byte holds two of a 4-bit type."""
    if bits_of(dtype) == 4:
        return (torch.int8, tl.int8) if dtype == "int4" else (torch.uint8, tl.uint8)
    if INTERPRETED and dtype in ("bf16", "fp8"):
        dtype = "fp16"  # The interpreter multiplies bf16's bits as integers, and misrounds fp8.
    if dtype != "fp8":
        spelling = dtype.replace("tf", "fp").replace("bf", "bfloat").replace("fp", "float")
        return getattr(torch, spelling), getattr(tl, spelling)
    if gpu.arch == "gfx942":
        return torch.float8_e4m3fnuz, tl.float8e4b8
    if gpu.arch in ("sm_70", "sm_75", "sm_80", "sm_86", "sm_87", "gfx908", "gfx90a", "gfx1100"):
        return torch.float8_e5m2, tl.float8e5  # The one that every release converts there.
    return torch.float8_e4m3fn, tl.float8e4nv


def precision_of(dtype: str) -> str | None:
    """The `input_precision` of tl.dot."""
    return {"tf32": "tf32", "fp32": "ieee", "fp64": "ieee"}.get(dtype)


def loop_bound(count: int) -> int | tl.constexpr:
    """With recent NumPy releases the interpreter can loop only up to a constant."""
    return tl.constexpr(count) if INTERPRETED else count
