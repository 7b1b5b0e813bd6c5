"""A whole autotuned launch under Triton's interpreter, which must be chosen before Triton is imported."""

import torch
import triton
from triton_kernels import interpretable

import rooftile

TILES = [(m, n, k) for m in (16, 32) for n in (16, 32, 64) for k in (16, 32)]


def check(configs, sizes, **options):
    timed = []

    def do_bench(call, quantiles):
        timed.append(call())
        return [len(timed)] * 3

    hook = rooftile.triton.prune(top=3, device="h100-sxm", **options)
    kernel = triton.autotune(configs, ["M", "N", "K"], prune_configs_by=hook, do_bench=do_bench)(
        interpretable
    )
    for m, n, k in sizes:
        x, w, y = torch.randn(m, k), torch.randn(n, k), torch.empty(m, n)
        kernel[lambda tile, m=m, n=n: (m // tile["BM"], n // tile["BN"])](x, w, y, m, N=n, K=k)
        torch.testing.assert_close(y, x @ w.T, rtol=1e-4, atol=1e-4)
    assert len(timed) == 3 * len(set(sizes))
    return kernel.best_config


hooked = []
own = [triton.Config({"BM": m, "BN": n, "BK": k}, pre_hook=hooked.append) for m, n, k in TILES]
best = check(own, [(32, 64, 64), (64, 64, 32), (32, 64, 64)])
assert any(best is config for config in own) and hooked

seed = triton.Config({"BM": 16, "BN": 16, "BK": 16}, num_warps=16, num_stages=1)
assert check([seed, seed], [(48, 64, 160)], propose=True) != seed
