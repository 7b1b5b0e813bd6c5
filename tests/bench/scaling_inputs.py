"""Invented inputs of any size, in each format that Rooftile reads. Each is given in pieces of text."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

from torch_trace import DEVICE, event, launch

Text = Iterator[str]
Maker = Callable[[int], Text]

CARD = Path(__file__).resolve().parents[2] / "data/devices/h100-sxm.json"
SPEED_OF_LIGHT = [("Duration", "us"), ("Compute (SM) Throughput", "%"), ("Memory Throughput", "%")]
DISPATCH = "Agent_Id,Dispatch_Id,Kernel_Name,Workgroup_Size,Grid_Size,Start_Timestamp,End_Timestamp"
AGENTS = "Node_Id,Logical_Node_Id,Agent_Type,Cu_Count,Name\n2,2,GPU,304,gfx942\n"
SYSINFO = "gpu_model,gpu_arch,cu_per_gpu,max_sclk,num_xcd\nMI300X,gfx942,304,2100,8\n"


def rows(header: str, row: Callable[[int], str], ending: str = "") -> Maker:
    def make(count: int) -> Text:
        if header:
            yield header + "\n"
        for index in range(count):
            yield row(index) + "\n"
        yield ending

    return make


def wide(header: str, row: str) -> Maker:
    """A table of 1,000 rows, with so many more columns."""

    def make(columns: int) -> Text:
        more = "".join(f",c{column}" for column in range(columns))
        return rows(header + more, lambda _: row + ",1" * columns)(1000)

    return make


def size(index: int) -> int:
    """One of 50, as a real program repeats its shapes."""
    return 128 * (1 + index % 50)


def dispatch(index: int, name: str = "", blocks: int = 1, origin_ns: int = 0) -> str:
    start = origin_ns + 10_000 * (index + 1)
    return f"2,{index},{name or f'kernel_{index % 50}'},256,{256 * blocks},{start},{start + 7000}"


def timing(index: int, problem: int) -> str:
    block_m, block_n, stages = 32 << index % 3, 32 << index // 3 % 3, 2 + index // 9 % 3
    return f"{64 + 16 * problem},4096,4096,{block_m},{block_n},64,{stages},4,{90 + problem + index % 7}"


def nsight_details(index: int) -> str:
    head = f'{index},kernel_{index % 50},"(256, 1, 1)","(1024, 1, 1)"'
    return "\n".join(f"{head},{name},{unit},{10 + index % 80}" for name, unit in SPEED_OF_LIGHT)


def nsight_text(index: int) -> str:
    rule = f"    {'-' * 23} {'-' * 11} {'-' * 12}"
    metrics = [f"    {name:23} {unit:>11} {10 + index % 80:12}" for name, unit in SPEED_OF_LIGHT]
    title = f"  kernel_{index % 50} (768, 1, 1)x(256, 1, 1), Context 1, Stream 7, Device 0, CC 9.0"
    return "\n".join([title, "    Section: GPU Speed Of Light Throughput", rule, *metrics, rule])


def nsight_columns(index: int) -> str:
    return (
        f"ID,{index}\nFunction Name,kernel_{index % 50}\ngpu__time_duration.sum [us],12\n"
        f"sm__throughput.avg.pct_of_peak_sustained_elapsed [%],{10 + index % 80}"
    )


def compute_report(metrics: int) -> Text:
    yield "2. System Speed-of-Light\n2.1 Speed-of-Light\n"
    yield "│ Metric_ID │ Metric │ Avg │ Unit │ Peak │ Pct of Peak │\n"
    yield "│ 2.1.0 │ Wavefront Occupancy │ 103.00 │ Wavefronts │ 3328.00 │ 3.10 │\n"
    yield from rows("", lambda i: f"│ 2.1.{i + 1} │ Metric {i} │ 1.00 │ Pct │ 100.00 │ 1.00 │")(metrics)


def cublas_call(index: int) -> str:
    arguments = {"transa": "CUBLAS_OP_T(1)", "transb": "CUBLAS_OP_N(0)", "m": size(index), "n": 64, "k": 64}
    lines = [f"i!  {name}: type=int; val={value}" for name, value in arguments.items()]
    return "\n".join(
        ["I! cuBLAS (v12.4) function cublasStatus_t cublasSgemm_v2(cublasHandle_t) called:", *lines]
    )


def lt_call(index: int) -> str:
    sides = {"A": (size(index), 64), "B": (64, 32), "C": (size(index), 32), "D": (size(index), 32)}
    matrices = [f"{name}desc=[type=R_16F rows={m} cols={n} ld={m}]" for name, (m, n) in sides.items()]
    compute = "computeDesc=[computeType=COMPUTE_32F] beta=0"
    return f"[2025-01-01 00:00:00][cublasLt][1][Trace][cublasLtMatmul] {' '.join(matrices)} {compute}"


def trace(kernel: Callable[[int], str]) -> Maker:
    return rows(f'{{"deviceProperties": [{json.dumps(DEVICE)}], "traceEvents": [', kernel, '{"ph": "i"}]}')


def gpu_event(index: int, name: str) -> str:
    return event("kernel", name, 1e9 + 40 * index, 25, {"device": 0, "grid": [8, 1, 1], "block": [64, 1, 1]})


def model(layers: int = 32, keys: int = 0) -> Text:
    """Its keys come in objects of 1,000, under the limit for one."""
    sizes = {"hidden_size": 4096, "intermediate_size": 14336, "num_attention_heads": 32, "vocab_size": 32000}
    more = {f"part{part}": {f"key{key}": key for key in range(1000)} for part in range(keys // 1000)}
    kinds = {"num_hidden_layers": layers, "layer_types": ["full_attention"] * layers}
    yield json.dumps({"model_type": "llama"} | sizes | kinds | more)


def profile(measurements: int) -> Text:
    point = {"kind": "memory", "status": "ok", "value": 2e12, "access": "read", "cache": "cold"}
    curve = [point | {"working_set_bytes": (i + 1) << 20} for i in range(measurements)]
    yield json.dumps(json.loads(CARD.read_text()) | {"measurements": curve}, separators=(",", ":"))


def network(layers: int = 10, workers: int = 8) -> Text:
    sizes = {"workers": workers, "channels": 16, "height": 224, "width": 224}
    yield json.dumps(sizes | {"layers": [{"out_channels": 16, "kernel": 3, "padding": 1}] * layers})


def sweep_results(shapes: int) -> Text:
    """Of every shape of `run_sheet`, with 16 kernels each."""
    header = "kernel,problem_idx,M,N,K,latency_ms,tflops,verified"
    return rows(header, lambda i: f"kernel_{i % 16},{i // 16},{64 + i // 16},64,64,1,2,True")(16 * shapes)


TIMING_HEADER = "m,n,k,block_m,block_n,block_k,stages,warps,time_us"
timings = rows(TIMING_HEADER, lambda i: timing(i, i // 27))
run_sheet = rows("m,n,k,transA,transB,a_type", lambda i: f"{64 + i},64,64,T,N,bf16_r")
distinct_shapes = rows("m,n,k", lambda i: f"{i + 1},4096,4096")
torch_launches = trace(lambda i: launch(i, only_kernels=False))
torch_kernels = trace(lambda i: gpu_event(i, f"void kernel<{i}>(float*)"))
kernel_trace = rows(DISPATCH, dispatch)
