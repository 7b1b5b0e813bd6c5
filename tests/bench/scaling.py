"""Runs each command and importer on a job and on ten times that job, and prints how time and memory grew.

Usage: scaling.py ROOFTILE [--only TEXT] [--scale 1] [--runs 3]

Time is CPU time, the least of the runs. A ratio near 10 is linear; a lower one shows the cost of starting.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import scaling_inputs as make
from scaling_inputs import Maker, rows, size

Files = Callable[[int], Iterable[tuple[str, Iterable[str]]]]


@dataclass
class Case:
    unit: str  # What there is more of.
    count: int
    command: str
    files: Files
    before: str = ""  # A command that prepares for it.


def one(maker: Maker) -> Files:
    return lambda count: [("input", maker(count))]


def ranks(description: str, text: str, header: str = make.DISPATCH, more: str = "") -> Files:
    """A folder for each process, with a description of its GPU and 20 launches."""

    def files(count: int) -> Iterable[tuple[str, Iterable[str]]]:
        for rank in range(count):
            launches = [make.dispatch(i, origin_ns=rank * 10**9 + i * rank) + more + "\n" for i in range(20)]
            yield f"input/{rank}/{description}", [text]
            yield f"input/{rank}/dispatches.csv", [header + "\n", *launches]

    return files


def two_runs(count: int) -> Iterable[tuple[str, Iterable[str]]]:
    for name in ("input", "before"):
        yield name, ["Name,Calls,TotalDurationNs\n", *(f"copy<{name}{i}>,1,9000\n" for i in range(count))]


def trace_and_counters(count: int) -> Iterable[tuple[str, Iterable[str]]]:
    yield "input/trace.csv", rows(make.DISPATCH, lambda i: make.dispatch(i, "gemm", i + 1))(count)
    yield (
        "input/pmc.csv",
        rows(make.DISPATCH + ",SQ_WAVES", lambda i: make.dispatch(i, "gemm", i + 1) + ",4")(count),
    )


def sweep(count: int) -> Iterable[tuple[str, Iterable[str]]]:
    return [("input", make.run_sheet(count)), ("sweep/results_bf16_rcr.csv", make.sweep_results(count))]


DIAGNOSE = "diagnose input --json"
WORKLOAD = "workload input --device h100-sxm --family library --threads 1 --json"
SCORE, EVALUATE, CALIBRATE = (
    f"{name} input --device h100-sxm" for name in ("score", "evaluate", "calibrate")
)
EXPORT = "bridge export input --out sweep --json"
SUMMARY = "Time (%),Total Time (ns),Instances,Avg (ns),Name"
NSYS_TRACE = "Start (ns),Duration (ns),CorrId,GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Device,Name"
NCU_DETAILS = "ID,Kernel Name,Block Size,Grid Size,Metric Name,Metric Unit,Metric Value"
NCU_RAW = "ID,Kernel Name,sm__throughput.avg.pct_of_peak_sustained_elapsed"
COUNTERS = make.DISPATCH + ",Counter_Name,Counter_Value"
BENCH = "[0]:transA,transB,m,n,k,a_type,hipblaslt-Gflops,us"
CUTLASS = "Provider,OperationKind,Operation,Status,m,n,k,A,B,C,cta_m,cta_n,cta_k,stages,Runtime"
CUTLASS_ROW = (
    "CUTLASS,gemm,cutlass_tensorop_gemm,success,{},512,512,f16:row,f16:column,f16:row,128,128,32,3,0.1"
)

CASES = [
    Case("launches, PyTorch", 5000, DIAGNOSE, one(make.torch_launches)),
    Case("distinct kernels, PyTorch", 2000, DIAGNOSE, one(make.torch_kernels)),
    Case(
        "bytes of a kernel's name",
        50_000,
        DIAGNOSE,
        one(lambda n: make.trace(lambda i: make.gpu_event(i, f"k{i}" + "<a>::" * (n // 5)))(10)),
    ),
    Case("launches, Nsight Compute details", 3000, DIAGNOSE, one(rows(NCU_DETAILS, make.nsight_details))),
    Case(
        "launches, Nsight Compute raw",
        10_000,
        DIAGNOSE,
        one(rows(NCU_RAW, lambda i: f"{i},kernel_{i % 50},{i % 9973 / 100}")),
    ),
    Case("columns, Nsight Compute raw", 500, DIAGNOSE, one(make.wide(NCU_RAW, "1,kernel,50"))),
    Case("launches, Nsight Compute text", 2000, DIAGNOSE, one(rows("==PROF== Connected", make.nsight_text))),
    Case("launches, Nsight Compute columns", 3000, DIAGNOSE, one(rows("", make.nsight_columns))),
    Case(
        "distinct kernels, Nsight Systems",
        2000,
        DIAGNOSE,
        one(rows(SUMMARY, lambda i: f"0.0,9000,1,9000,kernel_{i}")),
    ),
    Case(
        "launches, Nsight Systems",
        10_000,
        DIAGNOSE,
        one(rows(NSYS_TRACE, lambda i: f"{9000 * i},7000,{i},8,1,1,64,1,1,H100 (0),kernel_{i % 50}")),
    ),
    Case("launches, rocprofv3", 10_000, DIAGNOSE, one(make.kernel_trace)),
    Case(
        "counters, rocprofv3",
        10_000,
        DIAGNOSE,
        one(rows(COUNTERS, lambda i: make.dispatch(i // 4) + f",SQ_{i % 4},1")),
    ),
    Case(
        "skipped rows, rocprofv3",
        10_000,
        DIAGNOSE,
        one(rows(make.DISPATCH, lambda i: make.dispatch(i) + "?" * min(i, 1))),
    ),
    Case("grids in a trace and in counters", 2000, DIAGNOSE, trace_and_counters),
    Case("processes, rocprofv3", 100, DIAGNOSE, ranks("agent_info.csv", make.AGENTS)),
    Case(
        "workloads, rocprof-compute",
        100,
        DIAGNOSE,
        ranks("sysinfo.csv", make.SYSINFO, make.DISPATCH + ",SQ_WAVES", ",4"),
    ),
    Case("metrics, rocprof-compute text", 3000, DIAGNOSE, one(make.compute_report)),
    Case(
        "kernels, metrics JSON",
        1000,
        DIAGNOSE,
        one(rows("", lambda i: f'{{"kernel": "k{i}", "latency_us": 9, "memory_pct": 85}}')),
    ),
    Case(
        "kernels, metrics text",
        1000,
        DIAGNOSE,
        one(rows("", lambda i: f"kernel: k{i}\nlatency_us: 9\nmemory_pct: 85")),
    ),
    Case(
        "kernels, metrics table",
        1000,
        DIAGNOSE,
        one(rows("kernel,latency_us,memory_pct", lambda i: f"k{i},9,85")),
    ),
    Case("kernels against a baseline", 2000, DIAGNOSE + " --baseline before", two_runs),
    Case("distinct shapes", 2000, WORKLOAD, one(make.distinct_shapes)),
    Case(
        "distinct shapes, Triton with a cover",
        100,
        WORKLOAD.replace("library", "triton"),
        one(make.distinct_shapes),
    ),
    Case(
        "rows, table",
        20_000,
        WORKLOAD,
        one(rows("m,n,k,label,time_us", lambda i: f"{size(i)},64,64,layer{i},9")),
    ),
    Case("columns, table", 500, WORKLOAD, one(make.wide("m,n,k", "64,64,64"))),
    Case("skipped rows, table", 10_000, WORKLOAD, one(rows("m,n,k\n64,64,64", lambda i: f"-{i},64,64"))),
    Case("rows, list", 10_000, WORKLOAD, one(rows("", lambda i: f"{size(i)}x64x64 bf16"))),
    Case(
        "shapes on one line",
        5000,
        WORKLOAD,
        one(lambda n: iter([" ".join(f"{size(i)}x64x64" for i in range(n))])),
    ),
    Case(
        "files",
        500,
        WORKLOAD,
        lambda n: ((f"input/{i}", [f"m,n,k,time_us\n{size(i)},64,64,fast\n"]) for i in range(n)),
    ),
    Case(
        "other lines in a log",
        30_000,
        WORKLOAD,
        one(rows("", lambda i: f"step {i}: loss 0.1", make.lt_call(0))),
    ),
    Case("calls, cuBLASLt", 5000, WORKLOAD, one(rows("", make.lt_call))),
    Case("calls, cuBLAS", 3000, WORKLOAD, one(rows("", make.cublas_call))),
    Case(
        "calls, bench commands",
        5000,
        WORKLOAD,
        one(rows("", lambda i: f"hipblaslt-bench -m {size(i)} -n 64 -k 64 --a_type f16_r")),
    ),
    Case(
        "calls, bench output",
        3000,
        WORKLOAD,
        one(rows("", lambda i: f"{BENCH}\n    T,N,{size(i)},64,64,f16_r,1,9")),
    ),
    Case(
        "calls, profile YAML",
        5000,
        WORKLOAD,
        one(rows("", lambda i: f"- {{ function: matmul, M: {size(i)}, N: 64, K: 64, call_count: 2 }}")),
    ),
    Case(
        "rows, TunableOp",
        10_000,
        WORKLOAD,
        one(rows("", lambda i: f"GemmTunableOp_Half_TN,tn_{size(i)}_64_64,Default,0.1")),
    ),
    Case(
        "blocks, Inductor",
        5000,
        WORKLOAD,
        one(rows("", lambda i: f"AUTOTUNE mm({size(i)}x64, 64x64)\n  mm 0.01 ms 100.0%")),
    ),
    Case("rows, CUTLASS", 5000, WORKLOAD, one(rows(CUTLASS, lambda i: CUTLASS_ROW.format(size(i))))),
    Case("launches, PyTorch", 5000, WORKLOAD, one(make.torch_launches)),
    Case("layers, config.json", 400, WORKLOAD, one(lambda n: make.model(layers=n))),
    Case("keys, config.json", 10_000, WORKLOAD, one(lambda n: make.model(keys=n))),
    Case("rows", 5000, SCORE, one(make.timings)),
    Case("columns", 500, SCORE, one(make.wide(make.TIMING_HEADER, make.timing(0, 0)))),
    Case("timings", 5000, EVALUATE, one(make.timings)),
    Case(
        "timings of one problem", 20_000, EVALUATE, one(rows(make.TIMING_HEADER, lambda i: make.timing(i, 0)))
    ),
    Case("timings", 270, CALIBRATE + " -o calibrated.json", one(make.timings)),
    Case("rows of a sheet", 3000, EXPORT, one(make.run_sheet)),
    Case("shapes with results", 1000, "bridge report sweep --json", sweep, before=EXPORT),
    Case("layers", 50, "bands input --json", one(lambda n: make.network(layers=n))),
    Case("workers", 64, "bands input --json", one(lambda n: make.network(workers=n))),
    Case("measurements", 800, "devices input --json", one(make.profile)),
    Case("measurements", 800, "rank 4096x4096x4096 --device input --json", one(make.profile)),
    Case("measurements", 800, "bound --device input --dtype bf16 --flops 1e9 --bytes 1e8", one(make.profile)),
    Case("configs listed", 100, "rank 4096x4096x4096 --device h100-sxm --json --top COUNT", lambda _: []),
]


def run(command: list[str], folder: str) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    with tempfile.TemporaryFile() as errors:
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            errors.seek(0)
            sys.exit(f"{' '.join(command)} failed: {errors.read()[-500:].decode(errors='replace')}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def measure(program: str, case: Case, count: int, runs: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        for name, pieces in case.files(count):
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("w", encoding="utf-8") as file:
                file.writelines(pieces)
        if case.before:
            run([program, *case.before.split()], folder)
        command = [program, *case.command.replace("COUNT", str(count)).split()]
        return min(run(command, folder) for _ in range(runs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rooftile", type=Path)
    parser.add_argument("--only", action="append", help="run the cases whose line holds this text")
    parser.add_argument("--scale", type=float, default=1, help="multiply every size by this")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    program = str(options.rooftile.resolve())
    print(f"{'':56} {'count':>7} {'seconds':>15} {'ratio':>6} {'MB':>11} {'ratio':>6}")
    for case in CASES:
        name = f"{case.command.split()[0]}: {case.unit}"
        if options.only and not any(text in name for text in options.only):
            continue
        count = max(1, round(case.count * options.scale))
        (seconds, megabytes), (more_s, more_mb) = (
            measure(program, case, n, options.runs) for n in (count, 10 * count)
        )
        print(
            f"{name:56} {count:7,} {seconds:7.3f} {more_s:7.3f} {more_s / seconds:6.1f} "
            f"{megabytes:5.0f} {more_mb:5.0f} {more_mb / megabytes:6.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
