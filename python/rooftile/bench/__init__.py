"""Checks and times configs on this machine's GPU, for `rooftile evaluate` and `rooftile calibrate`.

>>> results = rooftile.bench.run("512x4096x4096", (16, 4096, 4096), dtype="fp8", top=5)
>>> results[0].best.config, results[0].best.time_us

It needs PyTorch and Triton, which are imported by the first call.
"""

from __future__ import annotations

import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, TypeAlias

from rooftile._device import DeviceLike
from rooftile._errors import RooftileError
from rooftile.bench.options import Limits
from rooftile.bench.results import ProblemResults, Results, Timing

__all__ = ["ProblemLike", "ProblemResults", "Results", "Timing", "run"]

ProblemLike: TypeAlias = str | os.PathLike[str] | Sequence[int] | Mapping[str, object]
"""`"MxNxK"`, `(m, n, k)`, a dict of `rank`'s or `rank_moe`'s options, or the path of a model's config."""


def _is_same_file(path: Path, other: str | os.PathLike[str]) -> bool:
    try:
        return path.samefile(other)
    except OSError:  # One is missing, or is a shape or a device's name.
        return False


def run(
    *problems: ProblemLike,
    top: int | Literal["all"] = 10,
    device: DeviceLike | None = None,
    output: str | os.PathLike[str] = "timings.csv",
    force: bool = False,
    budget_s: float = math.inf,
    timeout_s: float = 300,
    jobs: int | None = None,
    **options: object,
) -> Results:
    """Checks and times each problem's `top` configs on PyTorch's current GPU, and adds rows to `output`.

    `options` are those of `rank` or `rank_moe`, for every problem; with no problem, they state one. `tokens`
    lists values of m, or a layer's batch sizes. `device` ranks the configs, and is this GPU unless given;
    one such as `"cuda:1"` also runs them.
    Of a layer it times the two GEMMs, unless `part` says otherwise. `top="all"` is the whole space. The
    likeliest configs go first, and what is left after `budget_s` is `unreached`. `timeout_s` is for one
    config, and `jobs` processes compile.

    A config that fails or is wrong is reported on standard error and in the results, and is not written. Rows
    are written as they come, so Ctrl-C loses none. `force` replaces a file that cannot take them.

    Raises:
        RooftileError: A problem or the output is refused, or, with the code `unsupported_here`, this machine
            lacks PyTorch, Triton or a GPU.
    """
    for name, value in (("budget_s", budget_s), ("timeout_s", timeout_s), ("jobs", jobs)):
        if value is not None and not value > 0:
            raise RooftileError(f"{name} is {value}. Give a number above 0.", field=name)
    path = Path(output)
    inputs = [given for given in (*problems, device) if isinstance(given, str | os.PathLike)]
    if any(_is_same_file(path, name) for given in inputs for name in (given, Path(given, "config.json"))):
        raise RooftileError(f"The output {path} is also an input. Name another file.", field="output")
    try:
        from rooftile.bench.measure import measure
    except ModuleNotFoundError as error:
        message = f"Timing configs needs PyTorch and Triton, and this Python has no module {error.name}."
        raise RooftileError(message, "unsupported_here") from error
    return measure(problems or [{}], options, top, device, path, force, Limits(budget_s, timeout_s, jobs))
