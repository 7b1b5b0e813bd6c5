"""The kernels around an MoE layer's GEMMs. The engines' do the same work, mostly in CUDA."""

import triton
import triton.language as tl


@triton.jit
def route(
    logits: tl.tensor, ids: tl.tensor, gates: tl.tensor, experts: tl.tensor,
    TOP_K: tl.constexpr, WIDTH: tl.constexpr,
) -> None:  # fmt: skip
    """One token's softmax, and its best experts with their weights."""
    token = tl.program_id(0).to(tl.int64)
    every = tl.arange(0, WIDTH)
    scores = tl.load(logits + token * experts + every, every < experts, -float("inf"))
    scores = tl.exp(scores - tl.max(scores, 0))
    scores /= tl.sum(scores, 0)
    for slot in range(TOP_K):
        gate, expert = tl.max(scores, 0, return_indices=True)
        tl.store(ids + token * TOP_K + slot, expert)
        tl.store(gates + token * TOP_K + slot, gate)
        scores = tl.where(every == expert, -1.0, scores)


@triton.jit(do_not_specialize=["rows", "tiles", "block_m"])
def count_rows(
    ids: tl.tensor, order: tl.tensor, cursors: tl.tensor, ends: tl.tensor, padded_rows: tl.tensor,
    rows: tl.tensor, tiles: tl.tensor, block_m: tl.tensor, WIDTH: tl.constexpr, CHUNK: tl.constexpr,
) -> None:  # fmt: skip
    """The first program gives each expert whole tiles of `order`, and the others fill it with padding."""
    if tl.program_id(0) == 0:
        every = tl.arange(0, WIDTH)
        # What the last chunk lacks is counted for the first expert.
        counts = tl.where(every == 0, rows - tl.cdiv(rows, CHUNK) * CHUNK, 0)
        for first in range(0, rows, CHUNK):
            chunk = first + tl.arange(0, CHUNK)
            counts += tl.histogram(tl.load(ids + chunk, chunk < rows, 0), WIDTH)
        lengths = tl.cdiv(counts, block_m) * block_m
        last = tl.cumsum(lengths, 0)
        tl.store(cursors + every, last - lengths)
        tl.store(ends + every, last)
        tl.store(padded_rows, tl.sum(lengths, 0))
    else:
        places = (tl.program_id(0) - 1) * CHUNK + tl.arange(0, CHUNK)
        tl.store(order + places, tl.zeros((CHUNK,), tl.int32) + rows, places < tiles * block_m)


@triton.jit(do_not_specialize=["rows", "tiles", "block_m"])
def scatter_rows(
    ids: tl.tensor, order: tl.tensor, cursors: tl.tensor, ends: tl.tensor, owners: tl.tensor,
    rows: tl.tensor, tiles: tl.tensor, block_m: tl.tensor, local_experts: tl.tensor,
    WIDTH: tl.constexpr, CHUNK: tl.constexpr, TILES: tl.constexpr,
) -> None:  # fmt: skip
    """Lists some rows under their experts, and names some tiles' experts. Another rank's is -1."""
    chunk = tl.program_id(0) * CHUNK + tl.arange(0, CHUNK)
    real = chunk < rows
    places = tl.atomic_add(cursors + tl.load(ids + chunk, real, 0), 1, real, sem="relaxed")
    tl.store(order + places, chunk, real)
    tile = tl.program_id(0) * TILES + tl.arange(0, TILES)
    passed = tl.load(ends + tl.arange(0, WIDTH))[None, :] <= (tile * block_m)[:, None]
    owner = tl.sum(passed.to(tl.int32), 1)
    tl.store(owners + tile, tl.where(owner < local_experts, owner, -1), tile < tiles)


@triton.jit
def quantise(
    x: tl.tensor, out: tl.tensor, scales: tl.tensor, k: tl.tensor,
    GROUPS: tl.constexpr, WIDTH: tl.constexpr, LIMIT: tl.constexpr,
) -> None:  # fmt: skip
    """GROUPS groups of one row. Each has WIDTH elements, and a scale that takes the largest to LIMIT."""
    row = tl.program_id(0).to(tl.int64)
    groups = tl.program_id(1) * GROUPS + tl.arange(0, GROUPS)
    columns = groups[:, None] * WIDTH + tl.arange(0, WIDTH)[None, :]
    values = tl.load(x + row * k + columns, columns < k, 0.0).to(tl.float32)
    scale = tl.maximum(tl.max(tl.abs(values), 1), 1e-10) / LIMIT
    values = tl.clamp(values / scale[:, None], -LIMIT, LIMIT)
    if out.dtype.element_ty == tl.int8:
        values = tl.floor(values + 0.5)
    tl.store(out + row * k + columns, values.to(out.dtype.element_ty), columns < k)
    tl.store(scales + row * tl.cdiv(k, WIDTH) + groups, scale, groups * WIDTH < k)


@triton.jit
def activate(x: tl.tensor, out: tl.tensor, n: tl.tensor, GATED: tl.constexpr, BLOCK: tl.constexpr) -> None:
    """SiLU of part of a row. A gated row has 2n columns, and its second half multiplies the result."""
    row = tl.program_id(0).to(tl.int64)
    columns = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    x += row * n * (2 if GATED else 1) + columns
    values = tl.load(x, columns < n, 0.0).to(tl.float32)
    values *= tl.sigmoid(values)
    if GATED:
        values *= tl.load(x + n, columns < n, 0.0).to(tl.float32)
    tl.store(out + row * n + columns, values.to(out.dtype.element_ty), columns < n)


@triton.jit
def sum_experts(x: tl.tensor, out: tl.tensor, n: tl.tensor, TOP_K: tl.constexpr, BLOCK: tl.constexpr) -> None:
    """Part of the sum of one token's rows."""
    token = tl.program_id(0).to(tl.int64)
    columns = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    total = tl.zeros((BLOCK,), tl.float32)
    for slot in tl.static_range(TOP_K):
        total += tl.load(x + (token * TOP_K + slot) * n + columns, columns < n, 0.0).to(tl.float32)
    tl.store(out + token * n + columns, total.to(out.dtype.element_ty), columns < n)
