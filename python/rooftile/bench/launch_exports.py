"""Launches what Rooftile exports, as its users would. A check that fails raises an error."""

import json
import runpy
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import triton

from rooftile._errors import RooftileError
from rooftile._exports import Export
from rooftile.bench.config import Config
from rooftile.bench.gemm import Problem
from rooftile.bench.gpu import Gpu, find_gpu
from rooftile.bench.measure import python_command, run_sweep
from rooftile.bench.options import Limits
from rooftile.bench.plan import Request, ask_about, case_of, each_batch, is_layer
from rooftile.bench.sweep import Sweep
from rooftile.bench.trial import Trial

CONFIGS_LAUNCHED = 3
KERNEL_NAMES = ("BLOCK_M", "BLOCK_N", "BLOCK_K", "GROUP_M")  # Those of our matmul.
ENGINE_KEYS = {
    "BLOCK_SIZE_M": "block_m",
    "BLOCK_SIZE_N": "block_n",
    "BLOCK_SIZE_K": "block_k",
    "GROUP_SIZE_M": "group_m",
    "num_stages": "stages",
    "num_warps": "warps",
}


def run_program(command: Sequence[str | Path], timeout_s: float) -> None:
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=timeout_s)
    except subprocess.TimeoutExpired:
        raise RooftileError(f"It took over {timeout_s:.0f} s.", "failed") from None
    if done.returncode != 0:
        last_line = done.stderr.strip().rpartition("\n")[2]
        raise RooftileError(last_line or f"It ended with status {done.returncode}.", "failed")


def launch_script(request: Request, folder: Path, timeout_s: float) -> None:
    """The `triton-bench` export, on its own."""
    export = Export(ask_about(request, "export", target="triton-bench", top=CONFIGS_LAUNCHED))
    (script,) = export.save(folder)
    table = script.with_suffix(".csv")
    # Its own budget stops its workers, which ending its process would not.
    run_program([sys.executable, script, "-o", table, "--budget", str(timeout_s)], 2 * timeout_s)
    if (timed := len(table.read_text().splitlines()) - 1) < len(export.configs):
        raise RooftileError(f"It timed {timed} of its {len(export.configs)} configs.", "failed")


def launch_autotuned(request: Request, folder: Path, timeout_s: float) -> None:
    """The `triton` export, in Triton's autotuner."""
    names = ",".join(KERNEL_NAMES)
    (path,) = Export(ask_about(request, "export", target="triton", top=CONFIGS_LAUNCHED, names=names)).save(
        folder
    )
    problem = json.dumps(case_of(request, ask_about(request, "rank", top=1)))
    run_program([*python_command(__name__, "autotune"), path, problem], timeout_s)


def autotune(path: str, problem: str) -> None:
    configs = runpy.run_path(path, {"triton": triton})["configs"]
    case = Problem(*json.loads(problem))
    operands = case.allocate(find_gpu(), "cuda")
    operands.fill()
    (launch,) = operands.launches(Config(16, 16, 16, stages=1, warps=1))
    tuned = (*KERNEL_NAMES, "num_stages", "num_warps")
    constants = {name: value for name, value in launch.keywords.items() if name not in tuned}

    def grid(tile: dict[str, int]) -> tuple[int]:
        return (triton.cdiv(case.m, tile["BLOCK_M"]) * triton.cdiv(case.n, tile["BLOCK_N"]),)

    kernel = triton.autotune(configs, key=[])(launch.kernel)
    kernel[grid](*launch.arguments, **constants)
    operands.reference.compare(operands.copies[0].c)
    # The autotuner passes over a config that cannot launch, and gives it an infinite time.
    for config, times in getattr(kernel, "configs_timings", {}).items():
        if float("inf") in times:
            sys.exit(f"This config cannot launch: {config}")


def launch_engine_file(request: Request, gpu: Gpu, folder: Path, timeout_s: float) -> None:
    """Each entry of vLLM's file for a layer, in our kernel of the same form."""
    (path,) = Export(ask_about(request, "export", target="vllm")).save(folder)
    entries = json.loads(path.read_text())
    trials = []
    for batch in each_batch(request):
        entry = entries[str(batch["tokens" if is_layer(batch) else "m"])]
        config = Config(**{ENGINE_KEYS.get(key, key): value for key, value in entry.items()})
        trials.append(Trial(case_of(batch, ask_about(batch, "rank", top=1)), config))
    sweep = Sweep(trials, gpu, folder / "vllm.csv")
    run_sweep(sweep, Limits(budget_s=timeout_s))
    for trial, outcome in sweep.outcomes.items():
        if outcome.status != "timed":
            raise RooftileError(f"{trial.config}: {outcome.reason or 'not reached in time'}", "failed")
