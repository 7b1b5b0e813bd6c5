"""A GEMM's operands, its reference product, and its launches."""

from collections.abc import Hashable
from typing import NamedTuple

import torch
import triton
import triton.language as tl

from rooftile.bench.config import Config
from rooftile.bench.gemm_kernel import add_parts, matmul
from rooftile.bench.gpu import INTERPRETED, Gpu, bits_of, loop_bound, precision_of, types_of
from rooftile.bench.timer import copies_needed
from rooftile.bench.trial import Launch, Reference, summing_tolerance

SCALE_BLOCK = 128
SUM_BLOCK = 1024
FORMATS = {"fp4": "e2m1", "fp8": "e4m3", "bf16": "bf16", "fp16": "fp16"}  # As tl.dot_scaled names them.
FP4_MAGNITUDES = (0, 0.5, 1, 1.5, 2, 3, 4, 6)
E8M0_BIAS = 127


class Problem(NamedTuple):
    """Row-major C[m,n] = A[m,k] B[k,n]. Groups share the m rows evenly, each with its own B."""

    n: int
    k: int
    m: int = 1
    batch: int = 1
    groups: int = 1
    dtype: str = "bf16"
    b_dtype: str = "bf16"
    acc_dtype: str = "fp32"
    out_dtype: str = "bf16"
    layout: str = "rc"  # A then B; r is row-major, c is column-major.
    scales: str = "none"  # block is 1x128 by 128x128. Under group, mx and nvfp4, each row has its own.
    group_size: int = SCALE_BLOCK  # Elements along k that share a scale.
    zero_points: bool = False
    accumulate: bool = False

    def __str__(self) -> str:
        types = self.dtype if self.dtype == self.b_dtype else f"{self.dtype} by {self.b_dtype}"
        words = [f"{self.m}x{self.n}x{self.k}", types]
        words += [
            f"{name}={getattr(self, name)}" for name in self.unusual("scales", "layout", "batch", "groups")
        ]
        return " ".join(words)

    @property
    def math_dtype(self) -> str:
        """Of mixed operands, the narrower is converted to the wider."""
        return max(self.dtype, self.b_dtype, key=bits_of)

    @property
    def scaled(self) -> str:
        """The kernel's SCALED."""
        if self.scales == "none":
            return "nothing"
        if self.scales in ("mx", "nvfp4"):
            return "instruction"
        return "weights" if bits_of(self.dtype) == 16 > bits_of(self.b_dtype) else "product"

    @property
    def has_a_scales(self) -> bool:
        if self.scaled == "instruction":
            return bits_of(self.dtype) < 16
        return self.scaled == "product" and self.b_dtype != "int4"

    @property
    def scale_width(self) -> int:
        return SCALE_BLOCK if self.scales == "block" else 1

    def unusual(self, *names: str) -> list[str]:
        acc_dtype = {"fp64": "fp64", "int8": "int32"}.get(self.math_dtype, "fp32")
        group_size = {"mx": 32, "nvfp4": 16}.get(self.scales, SCALE_BLOCK)
        usual = Problem(self.n, self.k, b_dtype=self.dtype, acc_dtype=acc_dtype, group_size=group_size)
        return [name for name in names if getattr(self, name) != getattr(usual, name)]

    def cells(self) -> dict[str, object]:
        names = ["dtype", "out_dtype", "layout", "batch", "m", "n", "k"]
        names += self.unusual(
            "b_dtype", "acc_dtype", "groups", "scales", "group_size", "zero_points", "accumulate"
        )
        return {name: getattr(self, name) for name in names}

    def kernel_key(self) -> Hashable:
        return self._replace(m=0, n=0, k=0)

    def allocate(self, gpu: Gpu, device: str) -> "GemmOperands":
        return GemmOperands(self, gpu, device)


class Tensors(NamedTuple):
    """In the order of the kernel's arguments."""

    a: torch.Tensor  # [batch, m, k]
    b: torch.Tensor  # [batch * groups, k, n]
    c: torch.Tensor  # [batch, m, n]
    a_scales: torch.Tensor | None  # [batch, m, blocks along k]
    b_scales: torch.Tensor | None  # [batch * groups, blocks along n, blocks along k]
    b_zeros: torch.Tensor | None  # As b_scales.


def pack_of(dtype: str) -> int:
    return 2 if bits_of(dtype) == 4 else 1


def fill_values(stored: torch.Tensor, dtype: str, spread: float) -> None:
    if bits_of(dtype) == 4:
        stored.view(torch.uint8).random_(0, 256)
    elif dtype.startswith("int"):
        stored.random_(-7, 8)
    else:
        stored.copy_(torch.randn(stored.shape, device=stored.device) * spread)


def unpack_rows(stored: torch.Tensor, dtype: str) -> torch.Tensor:
    """The values of rows that run along k."""
    if bits_of(dtype) > 4:
        return stored
    nibbles = torch.stack((stored & 15, (stored >> 4) & 15), dim=-1).flatten(-2)
    if dtype == "int4":
        return (nibbles ^ 8) - 8
    values = [*FP4_MAGNITUDES, *(-value for value in FP4_MAGNITUDES)]
    return torch.tensor(values, device=stored.device)[nibbles.int()]


def spread_scales(scales: torch.Tensor, values: torch.Tensor, width: int, depth: int) -> torch.Tensor:
    """One for each of the values, whose rows run along k. A scale covers `width` rows to that depth."""
    rows, k = values.shape[-2:]
    by_row = scales.to(values.dtype).repeat_interleave(width, -2)[..., :rows, :]
    return by_row.repeat_interleave(depth, -1)[..., :k]


class GemmOperands:
    def __init__(self, problem: Problem, gpu: Gpu, device: str) -> None:
        def empty(count: int, rows: int, columns: int, dtype: torch.dtype, order: str = "r") -> torch.Tensor:
            if order == "r":
                return torch.empty(count, rows, columns, dtype=dtype, device=device)
            return empty(count, columns, rows, dtype).transpose(1, 2)

        self.problem, self.gpu = problem, gpu
        m, n, k, batch = problem.m, problem.n, problem.k, problem.batch
        matrices = batch * min(problem.groups, m)
        self.blocks = 0 if problem.scales == "none" else triton.cdiv(k, problem.group_size)
        scale_type, order = self.scale_type(), "r" if problem.has_a_scales or problem.scales == "mx" else "c"
        b_scales = (matrices, triton.cdiv(n, problem.scale_width), self.blocks)
        first = Tensors(
            empty(batch, m, k // pack_of(problem.dtype), self.operand_type(problem.dtype), problem.layout[0]),
            empty(
                matrices,
                k // pack_of(problem.b_dtype),
                n,
                self.operand_type(problem.b_dtype),
                problem.layout[1],
            ),
            empty(batch, m, n, types_of(problem.out_dtype, gpu)[0]),
            empty(batch, m, self.blocks, scale_type) if problem.has_a_scales else None,
            empty(*b_scales, scale_type, order) if self.blocks else None,
            empty(*b_scales, torch.int8, order) if problem.zero_points else None,
        )
        self.copies = [first]
        self.workspaces: dict[int, torch.Tensor] = {}

    def operand_type(self, dtype: str) -> torch.dtype:
        if self.problem.scaled == "instruction" and dtype == "fp8":
            return torch.float8_e4m3fn  # The format fixes it, whatever the GPU's own fp8 is.
        return types_of(dtype, self.gpu)[0]

    def scale_type(self) -> torch.dtype:
        problem = self.problem
        if problem.scaled == "instruction":
            return torch.uint8 if problem.scales == "mx" else torch.float8_e4m3fn
        if problem.scales == "group" and not problem.has_a_scales:
            return types_of("bf16" if problem.dtype == "bf16" else "fp16", self.gpu)[0]
        return torch.float32

    def fill(self) -> None:
        problem, first = self.problem, self.copies[0]
        if INTERPRETED and problem.scaled == "instruction":
            raise NotImplementedError(f"Triton's interpreter cannot apply {problem.scales} scales")
        spread = problem.k**-0.25  # So sums stay near 1.
        fill_values(first.a, problem.dtype, spread)
        fill_values(first.b, problem.b_dtype, spread)
        fill_values(first.c, problem.out_dtype, spread)
        for scales in (first.a_scales, first.b_scales):
            if scales is not None and problem.scales == "mx":
                scales.random_(E8M0_BIAS - 2, E8M0_BIAS + 1)
            elif scales is not None:
                scales.copy_(torch.rand(scales.shape, device=scales.device) + 0.5)
        if first.b_zeros is not None:
            first.b_zeros.random_(-2, 3)
        self.initial_c = first.c.clone()
        self.reference = Reference("the product", self.product(), self.tolerance())
        size_bytes = sum(tensor.nbytes for tensor in first if tensor is not None)
        for _ in range(copies_needed(size_bytes, self.gpu) - 1):
            self.copies.append(Tensors(*(None if tensor is None else tensor.clone() for tensor in first)))

    def product(self) -> torch.Tensor:
        problem, first = self.problem, self.copies[0]
        wide = torch.float64 if problem.math_dtype in ("fp64", "int8") else torch.float32

        def scale(values: torch.Tensor, scales: torch.Tensor | None, width: int) -> torch.Tensor:
            if scales is None:
                return values
            if problem.scales == "mx":
                scales = torch.exp2(scales.to(wide) - E8M0_BIAS)
            return values * spread_scales(scales, values, width, problem.group_size)

        a = scale(unpack_rows(first.a, problem.dtype).to(wide), first.a_scales, 1)
        b = unpack_rows(first.b.transpose(1, 2), problem.b_dtype).to(wide)
        if first.b_zeros is not None:
            b = b - spread_scales(first.b_zeros, b, 1, problem.group_size)
        b = scale(b, first.b_scales, problem.scale_width).transpose(1, 2)
        m, groups = problem.m, len(b) // problem.batch
        shares = [a[:, g * m // groups : (g + 1) * m // groups] @ b[g::groups] for g in range(groups)]
        product = torch.cat(shares, dim=1)
        return product + first.c.to(wide) if problem.accumulate else product

    def tolerance(self) -> float:
        problem = self.problem
        if problem.out_dtype == "int32":
            return 0.0
        summing = summing_tolerance(problem.math_dtype, problem.k)
        if problem.acc_dtype == "fp16":
            summing = max(summing, 3e-2)
        elif problem.scaled in ("weights", "instruction"):
            summing = max(summing, 1e-2)  # Each scaled weight may be rounded to 16 bits.
        return summing + float(torch.finfo(self.initial_c.dtype).eps)

    def check(self, config: Config) -> None:
        c = self.copies[0].c
        c.copy_(self.initial_c)
        if config.split_k > 1:
            self.workspace(config.split_k).fill_(1000)  # An earlier config left the right parts there.
        for launch in self.launches(config):
            launch.run()
        self.reference.compare(c)

    def workspace(self, split_k: int) -> torch.Tensor:
        if split_k not in self.workspaces:
            c = self.copies[0].c
            dtype = types_of("fp32" if self.blocks else self.problem.acc_dtype, self.gpu)[0]
            self.workspaces = {split_k: torch.empty(split_k, *c.shape, dtype=dtype, device=c.device)}
        return self.workspaces[split_k]

    def launches(self, config: Config, turn: int = 0) -> list[Launch]:
        problem, tensors = self.problem, self.copies[turn % len(self.copies)]
        a, b, c = tensors[:3]
        m, n, k = problem.m, problem.n, problem.k
        groups, split = len(b) // problem.batch, config.split_k > 1
        out = self.workspace(config.split_k) if split else c
        reach = k + config.block_k * config.split_k
        largest = max((m + config.block_m) * max(n, reach), (n + config.block_n) * reach)
        by_instruction = problem.scaled == "instruction"
        keywords = config.launch_options(self.gpu.arch) | {
            "GROUP_M": config.group_m,
            "BLOCK_M": config.block_m,
            "BLOCK_N": config.block_n,
            "BLOCK_K": config.block_k,
            "SPLIT_K": config.split_k,
            "BATCH": problem.batch,
            "GROUPS": groups,
            "MATH": types_of(problem.math_dtype, self.gpu)[1],
            "ACC": types_of(problem.acc_dtype, self.gpu)[1],
            "PRECISION": precision_of(problem.math_dtype),
            "INDEX": tl.int32 if largest < 2**31 else tl.int64,
            "SCALED": problem.scaled,
            "SCALE_K": problem.group_size,
            "SCALE_N": problem.scale_width,
            "ACCUMULATE": problem.accumulate and not split,
            "A_PACK": pack_of(problem.dtype),
            "B_PACK": pack_of(problem.b_dtype),
            "A_FORMAT": FORMATS[problem.dtype] if by_instruction else None,
            "B_FORMAT": FORMATS[problem.b_dtype] if by_instruction else None,
        }
        arguments = (
            a,
            b,
            out,
            *tensors[3:],
            m,
            n,
            loop_bound(k),
            self.blocks,
            *a.stride()[1:],
            *b.stride()[1:],
        )
        tiles = triton.cdiv(triton.cdiv(m, groups), config.block_m) * triton.cdiv(n, config.block_n)
        launches = [Launch(matmul, (len(b) * tiles, config.split_k), arguments, keywords)]
        if split:
            sums = {"BLOCK": SUM_BLOCK, "SPLIT_K": config.split_k, "ACCUMULATE": problem.accumulate}
            launches.append(
                Launch(add_parts, (triton.cdiv(c.numel(), SUM_BLOCK),), (out, c, c.numel()), sums)
            )
        return launches
