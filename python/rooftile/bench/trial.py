"""One config on one problem, what an operation must supply to run it, and what comes of it."""

from collections.abc import Hashable, Mapping
from typing import Literal, NamedTuple, Protocol

import torch
import triton

from rooftile.bench.gpu import Gpu

AMD_OPTIONS = ("waves_per_eu", "matrix_instr_nonkdim", "kpack")
Status = Literal["timed", "checked", "wrong", "failed", "unreached"]


class Config(NamedTuple):
    """A kernel's parameters, under the names of Rooftile's columns, and AMD's options under Triton's."""

    block_m: int
    block_n: int
    block_k: int
    stages: int
    warps: int
    split_k: int = 1
    group_m: int = 8
    instruction: str = ""  # For the CSV file only.
    schedule: str = ""
    waves_per_eu: int | None = None
    matrix_instr_nonkdim: int | None = None
    kpack: int | None = None

    def __str__(self) -> str:
        return (
            f"{self.block_m}x{self.block_n}x{self.block_k}, stages={self.stages}, warps={self.warps}, "
            f"split_k={self.split_k}, group_m={self.group_m}"
        ) + (f", instruction={self.instruction}" if self.instruction else "")

    def cells(self) -> dict[str, object]:
        cells = {name: value for name, value in self._asdict().items() if name not in AMD_OPTIONS}
        return cells | {"cluster_m": 1, "cluster_n": 1}

    def launch_options(self, gpu: Gpu) -> dict[str, object]:
        amd = {name: getattr(self, name) for name in AMD_OPTIONS if gpu.arch.startswith("gfx")}
        options = {name: value for name, value in amd.items() if value is not None}
        return options | {"num_stages": self.stages, "num_warps": self.warps}


class Launch(NamedTuple):
    kernel: triton.JITFunction
    grid: tuple[int, ...]
    arguments: tuple[object, ...]
    keywords: Mapping[str, object]

    def run(self) -> None:
        self.kernel[self.grid](*self.arguments, **self.keywords)

    def compile(self) -> triton.compiler.CompiledKernel:
        return self.kernel.warmup(*self.arguments, grid=self.grid, **self.keywords)


class Operands(Protocol):
    """A problem's tensors. Until `fill` they hold nothing, which is enough for compiling."""

    def fill(self) -> None:
        """Makes random operands, their copies, and the reference result."""

    def check(self, config: Config) -> None:
        """Runs the config, and raises WrongResultError if it differs from the reference."""

    def launches(self, config: Config, turn: int = 0) -> list[Launch]:
        """What one timed call launches. No turn finds in a cache what an earlier one read."""


class Case(Hashable, Protocol):
    """A problem of some operation."""

    def cells(self) -> dict[str, object]:
        """Its row of the CSV file, without the columns that are at their defaults."""

    def kernel_key(self) -> Hashable:
        """Equal for problems that are likely to share a config's binary."""

    def allocate(self, gpu: Gpu, device: str) -> Operands:
        """Its tensors, on one of PyTorch's devices."""


class Trial(NamedTuple):
    case: Case
    config: Config


class Outcome(NamedTuple):
    """Only a `timed` trial has a time. One that is `checked` was right under the interpreter."""

    status: Status
    time_us: float | None = None
    reason: str = ""
    of_whole_case: bool = False  # No config of the problem can run.


class WrongResultError(Exception):
    """A kernel ran, and its result is not the reference's."""


class Reference:
    """A right result. Its tolerance is a fraction of its largest element."""

    def __init__(self, name: str, values: torch.Tensor, tolerance: float) -> None:
        self.name = name
        self.values = values
        self.allowed = tolerance * float(values.abs().max())

    def compare(self, result: torch.Tensor) -> None:
        error = float((result.to(self.values.dtype) - self.values).abs_().max())
        if not error <= self.allowed:  # Written so that NaN fails too.
            raise WrongResultError(f"off by {error:.3g} in {self.name}, where {self.allowed:.3g} is allowed")


def summing_tolerance(math_dtype: str, k: int) -> float:
    """The error of a sum of k products, before it is rounded to the output's type."""
    if math_dtype == "fp8":
        return 3e-2 * max(1, k / 8192)  # Hopper truncates an fp8 sum to about 14 bits at each step.
    return 5e-3 if math_dtype == "tf32" else 1e-3
