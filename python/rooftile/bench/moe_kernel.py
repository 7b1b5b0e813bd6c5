"""An expert GEMM of the form that vLLM and SGLang run: rows are gathered by a sorted list and masked."""

import triton
import triton.language as tl


@triton.jit
def grouped_weights(
    weights: tl.tensor, scales: tl.tensor, zeros: tl.tensor, columns: tl.tensor, first: tl.tensor,
    scale_stride: tl.tensor, K: tl.constexpr, BK: tl.constexpr, BITS: tl.constexpr, GROUP: tl.constexpr,
    ZERO_POINTS: tl.constexpr,
) -> tl.tensor:  # fmt: skip
    """One step's weights as floats. Each element loads its own byte and its own scale, as the engines' do."""
    depths = tl.arange(0, BK)[:, None]
    if K % BK == 0:
        stored = tl.load(weights)
        groups = (first + depths) // GROUP
    else:
        stored = tl.load(weights, first + depths < K, 0.0)
        groups = tl.minimum(first + depths, K - 1) // GROUP
    if BITS == 4:
        stored = (stored >> (depths % 2 * 4)) & 15
    scale = tl.load(scales + columns[None, :] * scale_stride + groups).to(tl.float32)
    if stored.dtype.is_floating():
        zero = 0
    elif not ZERO_POINTS:
        zero = 1 << (BITS - 1)
    elif BITS == 4:
        pairs = tl.load(zeros + columns[None, :] // 2 * scale_stride + groups)
        zero = ((pairs >> (columns[None, :] % 2 * 4)) & 15).to(tl.float32)
    else:
        zero = tl.load(zeros + columns[None, :] * scale_stride + groups).to(tl.float32)
    return (stored.to(tl.float32) - zero) * scale


# These only count and order the tiles, so batches and tile orders share a binary.
@triton.jit(do_not_specialize=["most_rows", "rows_in_use", "group_m"])
def expert_gemm(
    x: tl.tensor, w: tl.tensor, out: tl.tensor, x_scales: tl.tensor, w_scales: tl.tensor, zeros: tl.tensor,
    gates: tl.tensor, order: tl.tensor, owners: tl.tensor, padded_rows: tl.tensor,
    n: tl.tensor, k: tl.tensor, most_rows: tl.tensor, rows_in_use: tl.tensor, group_m: tl.tensor,
    x_stride: tl.tensor, w_stride: tl.tensor, expert_stride: tl.tensor, scale_stride: tl.tensor,
    expert_scale_stride: tl.tensor, expert_zero_stride: tl.tensor,
    BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr, COPIES: tl.constexpr, SCALES: tl.constexpr,
    BITS: tl.constexpr, GROUP: tl.constexpr, GROUP_COLUMNS: tl.constexpr, ZERO_POINTS: tl.constexpr,
    SWAPPED: tl.constexpr, WEIGHTED: tl.constexpr, PRECISION: tl.constexpr,
) -> None:  # fmt: skip
    """`order` lists the rows by expert, padded to whole tiles, and `owners` gives each row tile's expert.

    COPIES rows read each row of x. SCALES is "none"; "tensor" or "channel", which the epilogue applies;
    "block", for both operands in the loop; or "group", for the weights alone, with k as a constant.
    """
    OUT: tl.constexpr = out.dtype.element_ty
    band = group_m * tl.cdiv(n, BN)
    top = tl.program_id(0) // band * group_m
    height = tl.minimum(tl.cdiv(most_rows, BM) - top, group_m)
    tile_row = top + tl.program_id(0) % band % height
    first_column = tl.program_id(0) % band // height * BN
    if tile_row * BM >= tl.load(padded_rows):
        return
    rows = tl.load(order + tile_row * BM + tl.arange(0, BM).to(tl.int64)).to(tl.int64)
    real = rows < rows_in_use
    out_columns = first_column + tl.arange(0, BN)
    places = out + rows[:, None] * n + out_columns[None, :]
    inside = real[:, None] & (out_columns[None, :] < n)
    expert = tl.load(owners + tile_row).to(tl.int64)
    if expert < 0:  # It is another rank's.
        tl.store(places, tl.zeros((BM, BN), OUT), inside)
        return

    tokens = rows // COPIES
    columns = (first_column + tl.arange(0, BN).to(tl.int64)) % n
    depths = tl.arange(0, BK)
    w += expert * expert_stride
    if SCALES != "none":
        w_scales += expert * expert_scale_stride
    if ZERO_POINTS:
        zeros += expert * expert_zero_stride
    if SWAPPED:
        xs = x + (depths[:, None] + tokens[None, :] * x_stride)
        ws = w + (columns[:, None] * w_stride + depths[None, :])
        total = tl.zeros((BN, BM), tl.float32)
    else:
        xs = x + (tokens[:, None] * x_stride + depths[None, :])
        ws = w + (depths[:, None] // (2 if BITS == 4 else 1) + columns[None, :] * w_stride)
        total = tl.zeros((BM, BN), tl.float32)
    if SCALES == "channel":
        column_scale = tl.load(w_scales + columns[None, :])
        if x_scales is not None:
            row_scale = tl.load(x_scales + tokens, real, 0.0)[:, None]

    for step in range(tl.cdiv(k, BK)):
        left = depths < k - step * BK
        if SWAPPED:
            x_tile = tl.load(xs, left[:, None] & real[None, :], 0.0)
            first, second = tl.load(ws, left[None, :], 0.0), x_tile
        else:
            first = tl.load(xs, real[:, None] & left[None, :], 0.0)
            if SCALES == "group":
                second = grouped_weights(
                    ws, w_scales, zeros, columns, step * BK, scale_stride, k, BK, BITS, GROUP, ZERO_POINTS
                ).to(OUT)
            else:
                second = tl.load(ws, left[:, None], 0.0).to(first.dtype)
        if SCALES == "block":
            group = step * BK // GROUP
            of_rows = tl.load(x_scales + tokens * scale_stride + group, real, 0.0)
            of_columns = tl.load(w_scales + columns // GROUP_COLUMNS * scale_stride + group)
            if SWAPPED:
                total += tl.dot(first, second) * of_columns[:, None] * of_rows[None, :]
            else:
                total += tl.dot(first, second) * of_rows[:, None] * of_columns[None, :]
        elif first.dtype == tl.int8:
            total += tl.dot(first, second)
        else:
            total = tl.dot(first, second, total, input_precision=PRECISION)
        xs += BK
        ws += BK // (2 if BITS == 4 else 1)

    if SWAPPED:
        total = total.T
    if SCALES == "channel":
        if x_scales is not None:
            total *= row_scale
        total *= column_scale
    elif SCALES == "tensor":
        total *= tl.load(x_scales) * tl.load(w_scales)
    if WEIGHTED:
        total *= tl.load(gates + rows, real, 0.0)[:, None]
    tl.store(places, total.to(OUT), inside)
