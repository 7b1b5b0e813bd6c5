"""What scripts/on-gpu runs: the probe, our exports, a whole-space sweep, and the regret of our picks."""

import argparse
import contextlib
import csv
import json
import math
import statistics
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import torch
import triton

from rooftile._ask import report_of
from rooftile._core import VERSION
from rooftile._device import PROGRAM, Device
from rooftile._errors import RooftileError
from rooftile.bench.gpu import INTERPRETED, Gpu, find_gpu
from rooftile.bench.launch_exports import launch_autotuned, launch_engine_file, launch_script, run_program
from rooftile.bench.measure import package_errors, results_of, run_sweep
from rooftile.bench.options import Limits, count, seconds
from rooftile.bench.plan import Plan, Request, make_plans, order_trials, request_of
from rooftile.bench.results import PICKS, Results
from rooftile.bench.sweep import Sweep, say

# Shares of the whole time. The probe and each export should need far less.
SPARE_SHARE = 0.07  # For starting Python, and for the report.
PROBE_SHARE = 0.2
EXPORT_SHARE = 0.1
FULL_PROBE_MINUTES = 20
CONFIG_TIMEOUT_S = 45  # A kernel that takes longer to compile has spilled most of its tile.

SMALL_EXPERTS = {"hidden": 2048, "intermediate": 768, "experts": 128, "top_k": 8}
SPLIT_EXPERTS = {"hidden": 7168, "intermediate": 2048, "experts": 256, "top_k": 8, "tp": 8}
# The exports are only launched, so small problems will do.
EXPORTED_GEMM: Request = {"shape": "128x256x256"}
EXPORTED_LAYER = {"hidden": 256, "intermediate": 128, "experts": 4, "top_k": 2}


def eight_bit_type(device: Device) -> str | None:
    """The first that Triton multiplies on that GPU."""
    for dtype in ("fp8", "int8"):
        with contextlib.suppress(RooftileError):
            report_of("rank", device=device, family="triton", dtype=dtype, top=1, **EXPORTED_GEMM)
            return dtype
    return None


def usual_problems(eight_bits: str | None) -> list[Mapping[str, object]]:
    """Decode and prefill, wide, deep and ragged.

    Triton compiles a kernel anew for a size that is 1 or no multiple of 16, and for another top_k. So
    that all the problems of one type share each config's binary, they differ in neither way.
    """
    wide = (
        "16x4096x4096 48x28672x4096 128x4096x14336 336x6144x4096 512x512x8192 1040x2880x2880 4096x4096x4096"
    )
    narrow = "32x7168x2048 96x1536x7168 256x8192x8192 784x5120x3200 2048x14336x4096 4096x2112x512"
    blocks = SPLIT_EXPERTS | {"dtype": eight_bits, "scales": eight_bits and "block"}
    return [
        *({"shape": shape} for shape in [*wide.split(), "8192x1024x256"]),
        *({"shape": shape, "dtype": eight_bits} for shape in narrow.split()),
        {**SMALL_EXPERTS, "tokens": 4},
        {**SMALL_EXPERTS, "tokens": 96, "routing": "power-law-1.2"},
        {**SMALL_EXPERTS, "tokens": 2048, "ep": 4},
        {**blocks, "tokens": 1},
        {**blocks, "tokens": 64},
        {**blocks, "tokens": 1024, "routing": "balanced"},
    ]


def regret_sentences(results: Results) -> list[str]:
    sentences = []
    for top in (1, PICKS):
        regrets = [regret for each in results if (regret := each.regret(top)) is not None]
        if regrets:
            mean = statistics.geometric_mean(1 + regret for regret in regrets) - 1
            sentences.append(
                f"Top-{top} regret: {mean:.1%} as a geometric mean over {len(regrets)} of {len(results)} "
                f"problems, and {max(regrets):.1%} at worst."
            )
    unreached = [
        timing.predicted_us / min(other.predicted_us for other in each.timings[:PICKS])
        for each in results
        for timing in each.timings
        if timing.status == "unreached"
    ]
    if unreached:
        sentences.append(
            "The sweep is not whole, so the true regret may be larger. The configs that it did not reach are "
            f"predicted to take {statistics.median(unreached):.1f} times as long as their problem's best at "
            f"the median, and {min(unreached):.2f} times at least. Another run gets further, as Triton keeps "
            "what this one compiled."
        )
    return sentences


def write_rows(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    if rows:
        with path.open("w", newline="", encoding="utf-8") as file:
            table = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
            table.writeheader()
            table.writerows(rows)


class Contribution:
    """One step that fails does not stop the others."""

    def __init__(self, gpu: Gpu, device: Device, folder: Path, minutes: float) -> None:
        self.gpu, self.device, self.folder, self.minutes = gpu, device, folder, minutes
        self.started = time.monotonic()
        self.failed = False
        self.lines = [
            f"{gpu.name} ({gpu.arch}), ranked as {device.id}. Rooftile {VERSION}, "
            f"model {device.model_version}, PyTorch {torch.__version__}, Triton {triton.__version__}.",
            "",
        ]

    def seconds_for(self, share: float) -> float:
        left_s = (1 - SPARE_SHARE) * 60 * self.minutes - (time.monotonic() - self.started)
        return max(min(share * 60 * self.minutes, left_s), 1e-3)

    def step(self, name: str, work: Callable[[], object]) -> None:
        say(f"== {name}")
        started = time.monotonic()
        try:
            with package_errors():
                work()
        except (RooftileError, OSError) as error:
            self.failed = True
            self.lines.append(f"{name}: FAILED. {error}")
        else:
            self.lines.append(f"{name}: done in {time.monotonic() - started:.0f} s.")
        say(self.lines[-1])

    def probe(self) -> None:
        backend = "hip" if self.gpu.arch.startswith("gfx") else "cuda"
        quick = ["--quick"] if self.minutes < FULL_PROBE_MINUTES else []
        options = ["--backend", backend, "--devices", str(self.gpu.number), *quick]
        run_program(
            [PROGRAM, "probe", *options, "-o", self.folder / "profile.json"], self.seconds_for(PROBE_SHARE)
        )

    def launch_exports(self, has_fp8: bool) -> None:
        folder, gpu = self.folder / "exports", self.gpu
        request = request_of(EXPORTED_GEMM, {}, self.device)
        self.step(
            "The triton-bench export", lambda: launch_script(request, folder, self.seconds_for(EXPORT_SHARE))
        )
        self.step(
            "The triton export", lambda: launch_autotuned(request, folder, self.seconds_for(EXPORT_SHARE))
        )
        tokens = {"tokens": "1,64"}
        files = {"vLLM's MoE file": request_of(EXPORTED_LAYER, tokens, self.device)}
        if has_fp8:
            files["vLLM's block-fp8 file"] = request | tokens | {"dtype": "fp8_block"}
        for name, asked in files.items():
            self.step(name, lambda: launch_engine_file(asked, gpu, folder, self.seconds_for(EXPORT_SHARE)))  # noqa: B023

    def sweep(self, sweep: Sweep, jobs: int | None) -> None:
        run_sweep(sweep, Limits(self.seconds_for(math.inf), CONFIG_TIMEOUT_S, jobs))
        if sweep.exit_status():
            raise RooftileError("Some config was wrong, or none was timed.", "failed")

    def evaluate(self, table: Path) -> None:
        report = report_of("evaluate", table, device=self.device)
        (self.folder / "evaluation.json").write_text(json.dumps(report, indent=2), encoding="utf-8")

    def report(self, plans: Sequence[Plan], sweep: Sweep) -> None:
        results = results_of(plans, sweep)
        write_rows(self.folder / "left-out.csv", [row for row in results.rows() if row["status"] != "timed"])
        if sweep.table.path.exists():
            self.step("Evaluating", lambda: self.evaluate(sweep.table.path))
        self.lines += ["", sweep.summary(), "", str(results), "", *regret_sentences(results)]
        summary = "\n".join(self.lines).replace(f"{self.folder}/", "") + "\n"
        (self.folder / "summary.txt").write_text(summary, encoding="utf-8")
        print(f"\n{summary}\nAll of it is in {self.folder}, which is the folder to send us.")


def read_problems(path: Path) -> list[Mapping[str, object]]:
    try:
        problems = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise RooftileError(f"Cannot read {path}: {error}") from error
    if not (isinstance(problems, list) and problems and all(isinstance(each, dict) for each in problems)):
        raise RooftileError(f'{path} must hold a list of objects, such as [{{"shape": "512x4096x4096"}}].')
    return problems


def contribute(args: argparse.Namespace) -> int:
    if INTERPRETED:
        raise RooftileError("Triton's interpreter times nothing. Unset TRITON_INTERPRET.", "unsupported_here")
    with package_errors():
        gpu = find_gpu()
    device = Device(args.device)
    if device.arch != gpu.arch:
        raise RooftileError(
            f"The {device.name} is {device.arch}, but this GPU is {gpu.arch}. Leave --device out."
        )
    folder = args.output or Path(f"on-gpu-{time.strftime('%Y%m%d-%H%M%S')}")
    if folder.exists() and any(folder.iterdir()):
        raise RooftileError(f"{folder} is not empty. Name a new folder.")
    run = Contribution(gpu, device, folder, args.minutes)
    eight_bits = eight_bit_type(device)
    problems = read_problems(args.problems) if args.problems else usual_problems(eight_bits)
    plans = make_plans(problems, {}, "all", device)
    folder.mkdir(parents=True, exist_ok=True)
    with package_errors():
        sweep = Sweep(order_trials(plans), gpu, folder / "timings.csv")
    try:
        run.step("The probe", run.probe)
        run.launch_exports(has_fp8=eight_bits == "fp8")
        run.step("The sweep", lambda: run.sweep(sweep, args.jobs))
    except KeyboardInterrupt:
        run.lines.append("Interrupted.")
        run.report(plans, sweep)
        return 130
    run.report(plans, sweep)
    return int(run.failed)


def minutes(text: str) -> float:
    if math.isinf(seconds(text)):
        raise ValueError(text)
    return float(text)


def main() -> int:
    # The script prints the help, which must not need PyTorch.
    parser = argparse.ArgumentParser("scripts/on-gpu", add_help=False)
    parser.add_argument("-o", "--output", type=Path, metavar="FOLDER")
    parser.add_argument("--minutes", type=minutes, default=10, metavar="N")
    parser.add_argument("--jobs", type=count, metavar="N")
    parser.add_argument("-d", "--device")
    parser.add_argument("--problems", type=Path, metavar="FILE")
    try:
        return contribute(parser.parse_args())
    except (RooftileError, OSError) as error:
        say(f"error: {error}")
        return 3 if getattr(error, "code", "") == "unsupported_here" else 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
