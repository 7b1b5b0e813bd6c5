"""From a config's options to the parameters that the model takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rooftile._hooks.names import SIDES
from rooftile._hooks.refusals import NotModelled
from rooftile._hooks.tensors import whole_number

Options = Mapping[str, object]  # All of one config's keywords, with `num_warps` and `num_stages`.

INSTRUCTION = "matrix_instr_nonkdim"
_MODELLED = ("num_warps", "num_stages", "NUM_STAGES", INSTRUCTION)
_ROWS_PER_CTA = 128
_MAX_GROUP_M = 1024  # The model's limit. Kernels pass any larger number to mean all the rows.


@dataclass(frozen=True)
class TileNames:
    """Where a kernel's tile comes from."""

    keys: Mapping[str, str]  # A parameter's key in the configs.
    fixed: Mapping[str, int] = field(default_factory=dict)  # Its value where a config does not set it.

    def tile(self, options: Options) -> dict[str, int]:
        # Without a GROUP_M, tiles are walked by rows.
        tile = {"group_m": 1, "split_k": 1, **self.fixed}
        for parameter, key in self.keys.items():
            if key in options:
                tile[parameter] = whole_number(options[key], key)
            elif parameter not in tile:
                raise NotModelled(f"One of its configs has no {key}.")
        return tile

    def parameters(self, options: Options) -> dict[str, int]:
        """Of one thread block, by Rooftile's names."""
        block = self.tile(options)
        block["warps"] = whole_number(options.get("num_warps", 4), "num_warps")
        # A kernel passes a constant of this name to `tl.range`, where it overrides the launch's option.
        stages = options.get("NUM_STAGES", options.get("num_stages", 3))
        block["stages"] = whole_number(stages, "num_stages")
        for parameter in ("group_m", "split_k", "stages"):
            block[parameter] = max(block[parameter], 1)  # Zero turns each of them off.
        block["group_m"] = min(block["group_m"], _MAX_GROUP_M)
        if options.get(INSTRUCTION):
            block["instruction"] = whole_number(options[INSTRUCTION], INSTRUCTION)

        # The blocks of a cluster share one tile, which Triton divides by rows first.
        ctas = whole_number(options.get("num_ctas", 1), "num_ctas")
        if ctas > 1:
            block["cluster_m"] = min(max(block["block_m"] // _ROWS_PER_CTA, 1), ctas)
            block["cluster_n"] = ctas // block["cluster_m"]
            block["block_m"] //= block["cluster_m"]
            block["block_n"] = max(block["block_n"] // block["cluster_n"], 1)
        return block

    def sides(self, options: Options) -> tuple[int, ...]:
        tile = self.tile(options)
        return tuple(tile[side] for side in SIDES)

    def others(self, options: Options) -> frozenset[tuple[str, str]]:
        """The options that the model ignores, with their values as text."""
        modelled = (*self.keys.values(), *_MODELLED)
        return frozenset((key, repr(value)) for key, value in options.items() if key not in modelled)
