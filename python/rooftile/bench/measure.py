"""A sweep as the package runs it: planned by the core, with the package's errors and results."""

import contextlib
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import torch

from rooftile._device import DeviceLike, device_of
from rooftile._errors import RooftileError
from rooftile.bench.gpu import CannotStartError, NoGpuError, find_gpu
from rooftile.bench.options import Limits
from rooftile.bench.plan import Plan, make_plans, order_trials
from rooftile.bench.results import ProblemResults, Results, Timing
from rooftile.bench.sweep import Sweep, warn_of_other_arch
from rooftile.bench.trial import Trial


def python_command(module: str, function: str) -> list[str]:
    """Calls a function with the words that follow, in a process that finds modules where this one does."""
    path = [str(entry) for entry in sys.path]
    code = f"import sys; sys.path[:] = {path!r}; from {module} import {function}; {function}(*sys.argv[1:])"
    return [sys.executable, "-c", code]


def run_sweep(sweep: Sweep, limits: Limits) -> None:
    sweep.run(limits, python_command("rooftile.bench.serve", "serve"))


@contextlib.contextmanager
def package_errors() -> Iterator[None]:
    """The modules that the exported script shares cannot raise the package's error themselves."""
    try:
        yield
    except CannotStartError as error:
        raise RooftileError(
            str(error), "unsupported_here" if isinstance(error, NoGpuError) else "bad_input"
        ) from error


def results_of(plans: Sequence[Plan], sweep: Sweep) -> Results:
    results = Results()
    for case, predicted_us in plans:
        outcomes = {config: sweep.outcomes[Trial(case, config)] for config in predicted_us}
        timings = [
            Timing(c, each.status, each.time_us, predicted_us[c], each.reason) for c, each in outcomes.items()
        ]
        results.append(ProblemResults(case, timings))
    return results


def measure(
    problems: Sequence[object],
    options: Mapping[str, object],
    top: int | str,
    device: DeviceLike | None,
    output: Path,
    force: bool,
    limits: Limits,
) -> Results:
    with package_errors():
        gpu, ranked_for = find_gpu(), device_of(device)
        if named := re.fullmatch(r"cuda:(\d+)", str(device)):
            with torch.cuda.device(int(named[1])):
                gpu = find_gpu()
        plans = make_plans(problems, options, top, ranked_for)
        sweep = Sweep(order_trials(plans), gpu, output, force)
        warn_of_other_arch(ranked_for.arch, gpu)
        run_sweep(sweep, limits)
    return results_of(plans, sweep)
