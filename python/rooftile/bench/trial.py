"""One config on one problem, what an operation must supply to run it, and what comes of it."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple, Protocol

import torch
import triton

from rooftile.bench.config import Config, Status
from rooftile.bench.gpu import Gpu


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
