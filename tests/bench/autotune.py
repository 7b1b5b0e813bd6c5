"""Compiles an autotuned kernel of 200 configs with and without rooftile.triton.prune, and prints the ratio.

Usage: autotune.py [--device h100-sxm] [--top 5]

It needs Triton, PyTorch and the package, but no GPU. Time is CPU time, with that of ptxas, and each half
starts with an empty cache.
"""

import argparse
import itertools
import os
import tempfile
from types import SimpleNamespace
from typing import Any

import torch
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

import rooftile
from rooftile.triton import prune

SIZE = 4096
TILES = [(m, n) for m in (32, 64, 128) for n in (32, 64, 128)] + [(128, 256)]
CONFIGS = [
    triton.Config({"BLOCK_M": m, "BLOCK_N": n, "BLOCK_K": k}, num_warps=warps, num_stages=stages)
    for (m, n), k, warps, stages in itertools.product(TILES, (32, 64), (4, 8), range(2, 7))
]


def matmul(
    a: tl.tensor, b: tl.tensor, c: tl.tensor, M: tl.tensor, N: tl.tensor, K: tl.tensor,
    BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr, BLOCK_K: tl.constexpr,
) -> None:  # fmt: skip
    rows = tl.program_id(0) * BLOCK_M + tl.arange(0, BLOCK_M)[:, None]
    columns = tl.program_id(1) * BLOCK_N + tl.arange(0, BLOCK_N)[None, :]
    total = tl.zeros((BLOCK_M, BLOCK_N), tl.float32)
    for start in range(0, K, BLOCK_K):
        depths = start + tl.arange(0, BLOCK_K)
        a_tile = tl.load(a + rows % M * K + depths[None, :], depths[None, :] < K, 0.0)
        b_tile = tl.load(b + columns % N * K + depths[:, None], depths[:, None] < K, 0.0)
        total = tl.dot(a_tile, b_tile, total)
    tl.store(c + rows * N + columns, total, (rows < M) & (columns < N))


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def compile_cold(configs: list[Any], hook: dict[str, Any] | None) -> tuple[int, float]:
    """How many configs were compiled, and how long that took."""
    kernel = triton.autotune(configs, ["M", "N", "K"], prune_configs_by=hook)(triton.jit(matmul))
    a, b, c = (torch.empty(SIZE, SIZE, dtype=torch.bfloat16) for _ in range(3))
    with tempfile.TemporaryDirectory() as cache:
        os.environ["TRITON_CACHE_DIR"] = cache
        start = cpu_seconds()
        compiled = kernel.warmup(a, b.T, c, SIZE, SIZE, SIZE, grid=(1,))
        return len(compiled), cpu_seconds() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="h100-sxm")
    parser.add_argument("--top", type=int, default=5)
    options = parser.parse_args()

    device = rooftile.Device(options.device)
    is_nvidia = device.arch.startswith("sm_")
    warp_size = int(device.profile["device"]["figures"]["warp_size"]["value"])
    backend, arch = ("cuda", int(device.arch[3:])) if is_nvidia else ("hip", device.arch)
    triton.runtime.driver.set_active(
        SimpleNamespace(
            get_current_target=lambda: GPUTarget(backend, arch, warp_size),
            get_current_device=lambda: 0,
            get_current_stream=lambda device: 0,
        )
    )

    compile_cold(CONFIGS[:1], None)  # The first compile also starts the compiler.
    kept, with_hook = compile_cold(CONFIGS, prune(options.top, device=device))
    every, without = compile_cold(CONFIGS, None)
    print(f"Triton {triton.__version__} for {device.arch}, {SIZE}x{SIZE}x{SIZE} in bf16")
    print(f"without the hook  {every:3} configs  {without:6.1f} s")
    print(f"with it           {kept:3} configs  {with_hook:6.1f} s")
    print(f"ratio {with_hook / without:.3f}")


if __name__ == "__main__":
    main()
