"""An H100 for rooftile.bench to run on. Triton's interpreter runs its kernels, and its clock is invented.

A launch takes 10 us and 1 more for each warp, or half of that if its weights are cached. A graph takes 7 us
to start. BENCH_FAULTS lists faults by their kernel's stages, as in "2=wrong,3=crash".
A worker that compiles does so for real.
"""

import os
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

COMPILES = sys.orig_argv[-2:-1] == ["compile"]
FAULTS = dict(fault.split("=") for fault in os.environ.get("BENCH_FAULTS", "").split(",") if fault)
GRAPH_START_US = 7

os.environ["TRITON_INTERPRET"] = "0" if COMPILES else "1"
import torch  # noqa: E402
import triton  # noqa: E402
from triton.backends.compiler import GPUTarget  # noqa: E402
from triton.runtime.interpreter import InterpretedFunction  # noqa: E402

vars(triton.knobs.runtime)["interpret"] = not COMPILES
del os.environ["TRITON_INTERPRET"]

gpu = SimpleNamespace(clock_us=0.0, cached=set(), loaded=set(), capturing=None, stream=None, number=0)


def run(kernel, *arguments, grid, warmup, **keywords):
    binary = (kernel, str(sorted(keywords.items())))
    if gpu.capturing is not None:
        assert binary in gpu.loaded, "A kernel cannot be loaded during a capture."
        weights = arguments[1].data_ptr() if "num_stages" in keywords else None
        gpu.capturing.append((10 + keywords.get("num_warps", 4), weights))
        return
    gpu.loaded.add(binary)
    fault = FAULTS.get(str(keywords.get("num_stages")))
    if fault == "crash":
        os.abort()
    if fault == "hang":
        time.sleep(600)
    if fault == "error":
        raise RuntimeError("an illegal memory access was encountered")
    if fault != "wrong":
        # tl.dot_scaled takes its formats only as the compiler would wrap them.
        keywords |= {name: triton.language.constexpr(keywords[name]) for name in keywords if "FORMAT" in name}
        interpret(kernel, *arguments, grid=grid, warmup=warmup, **keywords)


class Graph:
    def capture_begin(self):
        assert gpu.stream is not None, "The default stream cannot be captured."
        self.launches = gpu.capturing = []

    def capture_end(self):
        gpu.capturing = None

    def replay(self):
        gpu.clock_us += GRAPH_START_US
        for time_us, weights in self.launches:
            gpu.clock_us += time_us / 2 if weights and weights in gpu.cached else time_us
            gpu.cached.add(weights)


class Event:
    def __init__(self, enable_timing):
        assert enable_timing

    def record(self):
        self.at_us = gpu.clock_us

    def elapsed_time(self, end):
        return (end.at_us - self.at_us) / 1e3


def empty(*shape, device=None, **options):
    return real_empty(*shape, device="cpu" if device == "cuda" else device, **options)


def zeros(*shape, device=None, **options):
    if device == "cuda":  # Only the buffer that empties the caches is made so.
        return SimpleNamespace(sum=gpu.cached.clear)
    return real_zeros(*shape, device=device, **options)


def do_bench(call, quantiles):
    call()
    return [1.0 for _ in quantiles]


if not COMPILES:
    import true_types  # noqa: F401

    interpret, real_empty, real_zeros = InterpretedFunction.run, torch.empty, torch.zeros
    InterpretedFunction.run, torch.empty, torch.zeros = run, empty, zeros
    card = SimpleNamespace(
        name="NVIDIA H100 80GB HBM3", major=9, minor=0, total_memory=80 << 30, L2_cache_size=50 << 20
    )
    vars(torch.cuda).update(
        is_available=lambda: True,
        current_device=lambda: gpu.number,
        device=lambda number: mock.patch.object(gpu, "number", number),
        get_device_properties=lambda _number: card,
        set_device=lambda number: Path("gpu-in-use").write_text(str(number)),
        set_stream=lambda stream: vars(gpu).update(stream=stream),
        synchronize=lambda: None,
        memory_allocated=lambda: 0,
        Stream=object,
        CUDAGraph=Graph,
        Event=Event,
    )
    triton.runtime.driver.set_active(
        SimpleNamespace(
            get_current_target=lambda: GPUTarget("cuda", 90, 32), get_benchmarker=lambda: do_bench
        )
    )
