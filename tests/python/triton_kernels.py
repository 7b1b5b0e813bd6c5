"""Kernels as users write them, of which only the first four are GEMMs. They need real Triton."""

import triton
import triton.language as tl


@triton.jit
def product(a_tile, b_tile, steps, a_step, b_step, BM: tl.constexpr, BN: tl.constexpr):
    total = tl.zeros((BM, BN), tl.float32)
    for _ in range(steps):
        total = tl.dot(tl.load(a_tile), tl.load(b_tile), total)
        a_tile += a_step
        b_tile += b_step
    return total


@triton.jit
def matmul(
    a_ptr, b_ptr, c_ptr, M, N, K, stride_am, stride_ak, stride_bk, stride_bn,
    BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr, BLOCK_K: tl.constexpr, SCALE: tl.constexpr = 1,
):  # fmt: skip
    """It has no masks, so its tile must divide the sizes."""
    rows = tl.program_id(0) * BLOCK_M + tl.arange(0, BLOCK_M)
    columns = tl.program_id(1) * BLOCK_N + tl.arange(0, BLOCK_N)
    depths = tl.arange(0, BLOCK_K)
    a_tile = a_ptr + rows[:, None] * stride_am + depths[None, :] * stride_ak
    b_tile = b_ptr + depths[:, None] * stride_bk + columns[None, :] * stride_bn
    total = product(a_tile, b_tile, K // BLOCK_K, BLOCK_K * stride_ak, BLOCK_K * stride_bk, BLOCK_M, BLOCK_N)
    tl.store(c_ptr + rows[:, None] * N + columns[None, :], total * SCALE)


@triton.jit
def interpretable(x, w, y, M, N, K: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """Without masks too. K is a constant, as the interpreter cannot loop up to an argument with NumPy 2.5."""
    rows = tl.program_id(0) * BM + tl.arange(0, BM)
    columns = tl.program_id(1) * BN + tl.arange(0, BN)
    total = tl.zeros((BM, BN), tl.float32)
    for start in range(0, K, BK):
        depths = start + tl.arange(0, BK)
        x_tile = tl.load(x + rows[:, None] * K + depths[None, :])
        total += tl.dot(x_tile, tl.load(w + columns[None, :] * K + depths[:, None]), input_precision="ieee")
    tl.store(y + rows[:, None] * N + columns[None, :], total)


@triton.jit
def persistent_tma(a, b, c, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    a_desc = tl.make_tensor_descriptor(a, [M, K], [K, 1], [BM, BK])
    b_desc = tl.make_tensor_descriptor(b, [N, K], [K, 1], [BN, BK])
    c_desc = tl.make_tensor_descriptor(c, [M, N], [N, 1], [BM, BN])
    for tile in tl.range(tl.program_id(0), M // BM * (N // BN), tl.num_programs(0), flatten=True):
        row, column = tile // (N // BN) * BM, tile % (N // BN) * BN
        total = tl.zeros((BM, BN), tl.float32)
        for step in range(K // BK):
            total = tl.dot(a_desc.load([row, step * BK]), b_desc.load([column, step * BK]).T, total)
        c_desc.store([row, column], total.to(tl.float16))


@triton.jit
def output_first(a, b, c, rows, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """a[rows] = b @ c, so the names mislead."""
    total = 0.0
    for step in range(K // BK):
        total += tl.dot(tl.load(b + step), tl.load(c + step))
    targets = a + tl.load(rows + tl.arange(0, BM))[:, None] * N
    tl.store(targets + tl.arange(0, BN), total)


@triton.jit
def gated(a, b, c, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    gate, up = 0.0, 0.0
    for step in range(K // BK):
        tile = tl.load(a + step)
        gate += tl.dot(tile, tl.load(b + step))
        up += tl.dot(tile, tl.load(b + N * K + step))
    tl.store(c, gate * up)


@triton.jit
def distances(a, b, c, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    total = 0.0
    for step in range(K // BK):
        total += tl.sum(tl.abs(tl.load(a + step) - tl.load(b + step)), 1)
    tl.store(c, total)


@triton.jit
def weight_gradient(a, b, c, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    total = 0.0
    for step in range(tl.cdiv(M, BM)):
        total += tl.dot(tl.load(a + step).T, tl.load(c + step))
    tl.store(b, total)
