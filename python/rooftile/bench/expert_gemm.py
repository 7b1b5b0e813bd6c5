"""One of an MoE layer's two GEMMs: its input, its experts' weights, and what it must give."""

import math
from typing import NamedTuple

import torch
import triton
import triton.language as tl

from rooftile.bench.config import Config
from rooftile.bench.gemm import pack_of, spread_scales
from rooftile.bench.gpu import Gpu, bits_of, loop_bound, precision_of, types_of
from rooftile.bench.layer import Layer
from rooftile.bench.moe_helpers import quantise
from rooftile.bench.moe_kernel import expert_gemm
from rooftile.bench.trial import Launch, summing_tolerance

QUANTISED_BLOCK = 1024  # Elements that one program quantises, unless a group has more.


class SortedRows(NamedTuple):
    """In the order of the kernel's arguments."""

    gates: torch.Tensor  # Each row's weight.
    order: torch.Tensor  # The rows by expert, padded to whole tiles.
    owners: torch.Tensor  # Each tile's expert.
    padded_rows: torch.Tensor  # How much of `order` is in use.


class ExpertGemm:
    """out[row] = x[row // copies] @ weights[the row's expert].T, in which x has `k` columns and out `n`.

    Each of `turns` calls finds its experts further along one pool, so none reads an earlier one's weights.
    """

    def __init__(self, layer: Layer, gpu: Gpu, x: torch.Tensor, n: int, turns: int, weighted: bool) -> None:
        def pool(rows: int, columns: int, dtype: torch.dtype) -> torch.Tensor:
            # Triton compiles a kernel anew for a pointer that is not a multiple of 16.
            experts = layer.local_experts + (turns - 1) * len(layer.rows_of_experts)
            padded = torch.empty(experts, triton.cdiv(rows * columns, 16) * 16, dtype=dtype, device=x.device)
            return padded[:, : rows * columns].view(experts, rows, columns)

        self.layer, self.gpu, self.x, self.n, self.turns, self.weighted = layer, gpu, x, n, turns, weighted
        self.k = k = x.shape[1]
        self.out = torch.empty(layer.rows, n, dtype=x.dtype, device=x.device)
        self.depth = layer.group_size or k  # Of the elements that share a scale.
        self.width = self.depth if layer.scales == "block" else 1
        self.groups = triton.cdiv(k, self.depth)
        grouped = layer.kernel_scales == "group"
        self.unsigned = grouped and layer.b_dtype != "fp8"
        pack = pack_of(layer.b_dtype)
        stored_type = torch.uint8 if self.unsigned else types_of(layer.b_dtype, gpu)[0]
        self.weights = pool(n, triton.cdiv(k, pack), stored_type)
        self.scales = self.zeros = self.x_scales = None
        if layer.kernel_scales != "none":
            self.scales = pool(triton.cdiv(n, self.width), self.groups, x.dtype if grouped else torch.float32)
        if layer.zero_points:
            self.zeros = pool(triton.cdiv(n, pack), self.groups, torch.uint8)
        self.operand = x
        if layer.quantises:
            self.operand = torch.empty(x.shape, dtype=types_of(layer.dtype, gpu)[0], device=x.device)
            self.x_scales = torch.empty(len(x), self.groups, dtype=torch.float32, device=x.device)
            self.limit = 127.0 if layer.dtype == "int8" else min(torch.finfo(self.operand.dtype).max, 448.0)

    def fill(self) -> None:
        """With weights that keep the result's elements near 1."""
        whole = not self.weights.dtype.is_floating_point
        spread = (2 ** bits_of(self.layer.b_dtype) / math.sqrt(12) if whole else 1) * math.sqrt(self.k)
        for weights in self.weights:  # One at a time, as all of them in fp32 may not fit.
            if whole:
                weights.view(torch.uint8).random_(0, 256)
            else:
                values = torch.randn(weights.shape, device=weights.device)
                weights.copy_(values / spread if self.scales is None else values)
        if self.scales is not None:
            self.scales.uniform_(0.5 / spread, 1.5 / spread)
        if self.zeros is not None:
            self.zeros.random_(0, 256)

    def weights_of(self, expert: int) -> torch.Tensor:
        def nibbles(stored: torch.Tensor, axis: int) -> torch.Tensor:
            if bits_of(self.layer.b_dtype) > 4:
                return stored
            return torch.stack((stored & 15, stored >> 4), axis + 1).flatten(axis, axis + 1)

        weights = nibbles(self.weights[expert], 1)[:, : self.k].float()
        if self.zeros is not None:
            weights = weights - spread_scales(nibbles(self.zeros[expert], 0), weights, 1, self.depth)
        elif self.unsigned:
            weights = weights - 2 ** (bits_of(self.layer.b_dtype) - 1)
        if self.scales is None:
            return weights
        return weights * spread_scales(self.scales[expert], weights, self.width, self.depth)

    def as_quantised(self, x: torch.Tensor) -> torch.Tensor:
        padded = torch.nn.functional.pad(x, (0, -self.k % self.depth)).view(len(x), self.groups, self.depth)
        scales = padded.abs().amax(2, keepdim=True).clamp(min=1e-10) / self.limit
        values = (padded / scales).clamp(-self.limit, self.limit)
        values = (
            (values + 0.5).floor() if self.layer.dtype == "int8" else values.to(self.operand.dtype).float()
        )
        return (values * scales).flatten(1)[:, : self.k]

    def product(self, x: torch.Tensor, ids: torch.Tensor) -> torch.Tensor:
        """PyTorch's result for that input, before any weighting. Another rank's rows are zero."""
        x = self.as_quantised(x.float()) if self.layer.quantises else x.float()
        out = torch.zeros(self.out.shape, device=x.device)
        for expert in range(len(self.layer.rows_of_experts)):
            rows = (ids == expert).nonzero()[:, 0]
            out[rows] = x[rows // (len(out) // len(x))] @ self.weights_of(expert).T
        return out

    def tolerance(self) -> float:
        summing = summing_tolerance(self.layer.dtype, self.k)
        if self.scales is not None:
            summing = max(summing, 1e-2)  # Scaled weights and quantised inputs are rounded.
        return summing + float(torch.finfo(self.out.dtype).eps)

    def quantising(self) -> list[Launch]:
        if not self.layer.quantises:
            return []
        width = triton.next_power_of_2(self.depth)
        groups = max(1, QUANTISED_BLOCK // width)
        grid = (len(self.x), triton.cdiv(self.groups, groups))
        keywords = {"GROUPS": groups, "WIDTH": width, "LIMIT": self.limit}
        return [Launch(quantise, grid, (self.x, self.operand, self.x_scales, self.k), keywords)]

    def launch(self, config: Config, rows: SortedRows, turn: int) -> Launch:
        layer, first = self.layer, turn % self.turns * len(self.layer.rows_of_experts)
        pools = (self.weights, self.scales, self.zeros)
        weights, scales, zeros = (None if pool is None else pool[first:] for pool in pools)
        expert_stride, scale_stride, zero_stride = (0 if pool is None else pool.stride(0) for pool in pools)
        # The engines' kernel for weights in groups has its sizes as constants.
        grouped = layer.kernel_scales == "group"
        n, k = (tl.constexpr(self.n), tl.constexpr(self.k)) if grouped else (self.n, loop_bound(self.k))
        arguments = (
            *(self.operand, weights, self.out, self.x_scales, scales, zeros, *rows),
            *(n, k, len(rows.order), layer.rows, config.group_m),
            *(self.k, self.weights.shape[2], expert_stride, self.groups, scale_stride, zero_stride),
        )
        keywords = config.launch_options(self.gpu.arch) | {
            "BM": config.block_m,
            "BN": config.block_n,
            "BK": config.block_k,
            "COPIES": layer.rows // len(self.x),
            "SCALES": layer.kernel_scales,
            "BITS": bits_of(layer.b_dtype),
            "GROUP": self.depth if layer.kernel_scales in ("block", "group") else 0,
            "GROUP_COLUMNS": self.width,
            "ZERO_POINTS": layer.zero_points,
            "SWAPPED": config.schedule == "swap_ab",
            "WEIGHTED": self.weighted,
            "PRECISION": precision_of(layer.dtype),
        }
        return Launch(
            expert_gemm, (len(rows.owners) * triton.cdiv(self.n, config.block_n),), arguments, keywords
        )
