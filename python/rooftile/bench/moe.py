"""An MoE layer's launches, in the engines' order, and their check against PyTorch."""

import math

import torch
import triton

from rooftile.bench.config import Config
from rooftile.bench.expert_gemm import ExpertGemm, SortedRows
from rooftile.bench.gpu import Gpu, bits_of, loop_bound, types_of
from rooftile.bench.layer import Layer
from rooftile.bench.moe_helpers import activate, count_rows, route, scatter_rows, sum_experts
from rooftile.bench.routing import choose_experts, logits_for
from rooftile.bench.timer import copies_needed
from rooftile.bench.trial import Launch, Reference

BLOCK = 1024  # Elements for one program of the helpers.
SCATTERED_ROWS = 256
SCATTERED_TILES = 16
LEAST_BINS = 64  # tl.histogram shares its bins among a warp's threads.


class LayerOperands:
    def __init__(self, layer: Layer, gpu: Gpu, device: str) -> None:
        def empty(*shape: int, dtype: torch.dtype = torch.int32) -> torch.Tensor:
            return torch.empty(shape, dtype=dtype, device=device)

        self.layer, self.empty = layer, empty
        activation_type = types_of(layer.out_dtype, gpu)[0]
        width = layer.intermediate // layer.tp
        up_columns = width * (2 if layer.gated else 1)
        columns_read = {"up": up_columns, "down": width}.get(layer.part, up_columns + width)
        read_bits = len(layer.rows_of_experts) * columns_read * layer.hidden * bits_of(layer.b_dtype)
        turns = copies_needed(math.ceil(read_bits / 8), gpu)
        x = empty(layer.tokens, layer.hidden, dtype=activation_type)
        self.up = ExpertGemm(layer, gpu, x, up_columns, turns, weighted=False)
        activations = empty(layer.rows, width, dtype=activation_type)
        self.down = ExpertGemm(layer, gpu, activations, layer.hidden, turns, weighted=True)
        self.out = empty(layer.tokens, layer.hidden, dtype=activation_type)
        self.logits = empty(layer.tokens, layer.experts, dtype=torch.float32)
        self.ids, self.gates = empty(layer.rows), empty(layer.rows, dtype=torch.float32)
        self.bins = max(LEAST_BINS, triton.next_power_of_2(layer.experts))
        self.cursors, self.ends = empty(self.bins), empty(self.bins)
        self.sorted_by_height: dict[int, SortedRows] = {}

    def fill(self) -> None:
        layer, up, down = self.layer, self.up, self.down
        ids = choose_experts(
            layer.rows_of_experts, layer.local_experts, layer.experts, layer.tokens, layer.top_k
        )
        self.logits.copy_(logits_for(ids, layer.experts))
        ids = ids.to(self.ids.device)
        gates = self.logits.softmax(1).gather(1, ids).flatten()
        up.x.normal_()
        up.fill()
        down.fill()

        def rounded(reference: Reference) -> torch.Tensor:
            return reference.values.to(self.out.dtype).float()

        rounding = 1e-3 + float(torch.finfo(self.out.dtype).eps)
        first = Reference("the up GEMM", up.product(up.x, ids.flatten()), up.tolerance())
        gate, *rest = rounded(first).chunk(2 if layer.gated else 1, 1)
        activations = Reference("the activation", math.prod(rest, start=gate * gate.sigmoid()), rounding)
        weighted = down.product(rounded(activations), ids.flatten()) * gates[:, None]
        second = Reference("the down GEMM", weighted, down.tolerance())
        total = Reference("the sum", rounded(second).view(layer.tokens, layer.top_k, -1).sum(1), rounding)
        self.references = (first, activations, second, total)

    def check(self, config: Config) -> None:
        """Each stage starts from the reference's input, so no tolerance has to allow for earlier rounding."""
        layer, up, down = self.layer, self.up, self.down
        rows = self.sorted_rows(config.block_m)
        if not layer.sorts:
            rows.order.fill_(layer.rows)
            rows.order[:: config.block_m] = torch.arange(layer.rows, device=rows.order.device)
            rows.padded_rows.fill_(len(rows.order))
        for launch in self.routing(config.block_m):
            launch.run()
        stages = (
            (layer.part != "down", up.out, [*up.quantising(), up.launch(config, rows, 0)]),
            (layer.part == "layer", down.x, [self.activation()]),
            (layer.part != "up", down.out, [*down.quantising(), down.launch(config, rows, 0)]),
            (layer.part == "layer", self.out, [self.summing()]),
        )
        for (is_timed, out, launches), reference in zip(stages, self.references, strict=True):
            if is_timed:
                out.fill_(math.nan)
                for launch in launches:
                    launch.run()
                reference.compare(out)
            out.copy_(reference.values)

    def launches(self, config: Config, turn: int = 0) -> list[Launch]:
        """Those of a part rely on the sorted rows and the quantised inputs that `check` leaves."""
        rows = self.sorted_rows(config.block_m)
        up, down = self.up.launch(config, rows, turn), self.down.launch(config, rows, turn)
        if self.layer.part != "layer":
            return {"gemms": [up, down], "up": [up], "down": [down]}[self.layer.part]
        first_half = [*self.routing(config.block_m), *self.up.quantising(), up]
        return [*first_half, self.activation(), *self.down.quantising(), down, self.summing()]

    def sorted_rows(self, block_m: int) -> SortedRows:
        if block_m not in self.sorted_by_height:
            layer = self.layer
            # As in the engines, the grid has room for every expert's padding.
            tiles = min(triton.cdiv(layer.rows + layer.experts * (block_m - 1), block_m), layer.rows)
            owners = self.empty(tiles) if layer.sorts else self.ids
            rows = SortedRows(self.gates, self.empty(tiles * block_m), owners, self.empty(1))
            self.sorted_by_height[block_m] = rows
        return self.sorted_by_height[block_m]

    def routing(self, block_m: int) -> list[Launch]:
        layer, rows = self.layer, self.sorted_rows(block_m)
        top_k = {"TOP_K": layer.top_k, "WIDTH": self.bins, "num_warps": 1}
        launches = [Launch(route, (layer.tokens,), (self.logits, self.ids, self.gates, layer.experts), top_k)]
        if not layer.sorts:
            return launches
        tiles = len(rows.owners)
        lists = (self.ids, rows.order, self.cursors, self.ends)
        counting = Launch(
            count_rows,
            (1 + triton.cdiv(len(rows.order), BLOCK),),
            (*lists, rows.padded_rows, loop_bound(layer.rows), tiles, block_m),
            {"WIDTH": self.bins, "CHUNK": BLOCK, "num_warps": 8},
        )
        scattering = Launch(
            scatter_rows,
            (max(triton.cdiv(layer.rows, SCATTERED_ROWS), triton.cdiv(tiles, SCATTERED_TILES)),),
            (*lists, rows.owners, layer.rows, tiles, block_m, layer.local_experts),
            {"WIDTH": self.bins, "CHUNK": SCATTERED_ROWS, "TILES": SCATTERED_TILES},
        )
        return [*launches, counting, scattering]

    def activation(self) -> Launch:
        grid = (self.layer.rows, triton.cdiv(self.down.k, BLOCK))
        keywords = {"GATED": self.layer.gated, "BLOCK": BLOCK}
        return Launch(activate, grid, (self.up.out, self.down.x, self.down.k), keywords)

    def summing(self) -> Launch:
        layer = self.layer
        grid = (layer.tokens, triton.cdiv(layer.hidden, BLOCK))
        keywords = {"TOP_K": layer.top_k, "BLOCK": BLOCK}
        return Launch(sum_experts, grid, (self.down.out, self.out, layer.hidden), keywords)


class LayerCase(Layer):
    def allocate(self, gpu: Gpu, device: str) -> LayerOperands:
        return LayerOperands(self, gpu, device)
