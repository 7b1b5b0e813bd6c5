"""A plain tiled matmul, with every kind of scales that Rooftile ranks for Triton."""

import triton
import triton.language as tl


# GROUP_M only orders the tiles, so configs that differ in it alone share a binary.
@triton.jit(do_not_specialize=["GROUP_M"])
def matmul(
    a: tl.tensor, b: tl.tensor, c: tl.tensor, a_scales: tl.tensor, b_scales: tl.tensor,
    b_zeros: tl.tensor, m: tl.tensor, n: tl.tensor, k: tl.tensor, blocks: tl.tensor,
    stride_am: tl.tensor, stride_ak: tl.tensor, stride_bk: tl.tensor, stride_bn: tl.tensor,
    GROUP_M: tl.tensor, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr, BLOCK_K: tl.constexpr,
    SPLIT_K: tl.constexpr, BATCH: tl.constexpr, GROUPS: tl.constexpr,
    MATH: tl.constexpr, ACC: tl.constexpr, PRECISION: tl.constexpr, INDEX: tl.constexpr,
    SCALED: tl.constexpr, SCALE_K: tl.constexpr, SCALE_N: tl.constexpr, ACCUMULATE: tl.constexpr,
    A_PACK: tl.constexpr, B_PACK: tl.constexpr, A_FORMAT: tl.constexpr, B_FORMAT: tl.constexpr,
) -> None:  # fmt: skip
    """One tile of one matrix of C, or with split-K one part of that tile's sum.

    An element of b holds B_PACK values that follow each other along k, and one of a A_PACK. A row has
    `blocks` scales. SCALED says what they are applied to: "nothing", the "weights", each step's "product", or
    the operands within the "instruction".
    """
    tile = tl.program_id(0).to(INDEX)
    tile_rows = tl.cdiv(tl.cdiv(m, GROUPS), BLOCK_M)
    tile_columns = tl.cdiv(n, BLOCK_N)
    height = m
    if BATCH * GROUPS > 1:
        matrix = (tile // (tile_rows * tile_columns)).to(tl.int64)
        tile %= tile_rows * tile_columns
        first = matrix % GROUPS * m // GROUPS
        if GROUPS > 1:
            height = ((matrix % GROUPS + 1) * m // GROUPS - first).to(INDEX)
        a += matrix // GROUPS * m * (k // A_PACK) + first * stride_am
        b += matrix * (k // B_PACK) * n
        c += (matrix // GROUPS * m + first) * n
        if a_scales is not None:
            a_scales += (matrix // GROUPS * m + first) * blocks
        if b_scales is not None:
            b_scales += matrix * tl.cdiv(n, SCALE_N) * blocks
        if b_zeros is not None:
            b_zeros += matrix * n * blocks

    # GROUP_M rows of tiles are walked together, a column at a time.
    top = tile // (GROUP_M * tile_columns) * GROUP_M
    place = tile - top * tile_columns
    walked = tl.minimum(tile_rows - top, GROUP_M)
    rows = (top + place % walked) * BLOCK_M + tl.arange(0, BLOCK_M)
    columns = place // walked * BLOCK_N + tl.arange(0, BLOCK_N)

    # Rows and columns past the edge read others again, so only k needs a mask.
    a_rows = rows % height
    b_columns = columns % n
    a_lanes = tl.arange(0, BLOCK_K // A_PACK).to(INDEX)
    b_lanes = tl.arange(0, BLOCK_K // B_PACK).to(INDEX)
    start = 0
    if SPLIT_K > 1:
        start = tl.program_id(1).to(INDEX) * BLOCK_K
        c += tl.program_id(1).to(tl.int64) * BATCH * m * n
    a += a_rows[:, None] * stride_am + (start // A_PACK + a_lanes)[None, :] * stride_ak
    b += (start // B_PACK + b_lanes)[:, None] * stride_bk + b_columns[None, :] * stride_bn
    stride = tl.full((), BLOCK_K * SPLIT_K, INDEX)
    total = tl.zeros((BLOCK_M, BLOCK_N), tl.float32 if SCALED == "product" else ACC)
    for step in range(tl.cdiv(k, BLOCK_K * SPLIT_K)):
        done = start + step * stride
        left = tl.load(a, mask=a_lanes[None, :] < (k - done) // A_PACK, other=0.0)
        right = tl.load(b, mask=b_lanes[:, None] < (k - done) // B_PACK, other=0.0)
        if SCALED == "instruction":
            groups = done // SCALE_K + tl.arange(0, BLOCK_K // SCALE_K)[None, :]
            b_scale = tl.load(b_scales + b_columns[:, None] * blocks + groups, groups < blocks, 0.0)
            if a_scales is None:
                total = tl.dot_scaled(left, None, A_FORMAT, right, b_scale, B_FORMAT, total)
            else:
                a_scale = tl.load(a_scales + a_rows[:, None] * blocks + groups, groups < blocks, 0.0)
                total = tl.dot_scaled(left, a_scale, A_FORMAT, right, b_scale, B_FORMAT, total)
        else:
            if B_PACK == 2:
                right = tl.join((right << 4) >> 4, right >> 4)
                right = right.permute(0, 2, 1).reshape(BLOCK_K, BLOCK_N)
            if SCALED != "nothing":
                block = tl.minimum(done // SCALE_K, blocks - 1)  # A split's last step may be empty.
                if a_scales is None:
                    # As in AWQ and GPTQ checkpoints, the scales of one group lie side by side.
                    places = block * tl.cdiv(n, SCALE_N) + b_columns // SCALE_N
                else:
                    places = b_columns // SCALE_N * blocks + block
                if b_zeros is not None:
                    right -= tl.load(b_zeros + places)[None, :]
                b_scale = tl.load(b_scales + places)[None, :]
            if B_PACK == 2 and left.dtype.is_fp8():
                right = right.to(tl.float16)  # No integer converts straight to fp8.
            left, right = left.to(MATH), right.to(MATH)
            if SCALED == "product":
                product = tl.dot(left, right, input_precision=PRECISION, out_dtype=ACC).to(tl.float32)
                if a_scales is not None:
                    product *= tl.load(a_scales + a_rows * blocks + block)[:, None]
                total += product * b_scale
            else:
                if SCALED == "weights":
                    right *= b_scale.to(MATH)
                total = tl.dot(left, right, total, input_precision=PRECISION, out_dtype=ACC)
        a += stride // A_PACK * stride_ak
        b += stride // B_PACK * stride_bk

    c += rows[:, None] * n + columns[None, :]
    inside = (rows[:, None] < height) & (columns[None, :] < n)
    if ACCUMULATE:
        total += tl.load(c, mask=inside).to(total.dtype)
    tl.store(c, total.to(c.dtype.element_ty), mask=inside)


@triton.jit
def add_parts(
    parts: tl.tensor, c: tl.tensor, size: tl.tensor,
    BLOCK: tl.constexpr, SPLIT_K: tl.constexpr, ACCUMULATE: tl.constexpr,
) -> None:  # fmt: skip
    """Sum split-K's parts into C. Unlike atomics, this works for every output type."""
    places = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    inside = places < size
    total = tl.zeros((BLOCK,), parts.dtype.element_ty)
    if ACCUMULATE:
        total += tl.load(c + places, mask=inside).to(total.dtype)
    for _ in range(SPLIT_K):
        total += tl.load(parts + places, mask=inside)
        parts += size
    tl.store(c + places, total.to(c.dtype.element_ty), mask=inside)
