"""Rooftile's own configs, written as a kernel's are."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from rooftile._device import Device
from rooftile._errors import RooftileError
from rooftile._hooks.choose import Gemm
from rooftile._hooks.names import SIDES, fold
from rooftile._hooks.tiles import INSTRUCTION, Options, TileNames
from rooftile._ranking import rank

_EVEN = {"evenm": "block_m", "evenn": "block_n", "evenk": "block_k"}
# Options of the compiler that suit one tile and may not suit another, with values that suit all.
_NEUTRAL = {"num_ctas": 1, "kpack": 1, "waves_per_eu": 0, "maxnreg": None, "ir_override": None}


class Proposal(NamedTuple):
    template: int  # The index of the config that lends it everything else.
    options: Options


def propose(
    configs: Sequence[Options], tile: TileNames, gemm: Gemm, device: Device, top: int, kept: Collection[str]
) -> list[Proposal]:
    """Rooftile's short list, less what `configs` has. The parameters in `kept` get no new value."""
    sizes = dict(zip(SIDES, (gemm.m, gemm.n, gemm.k), strict=True))
    tiles = [tile.tile(config) for config in configs]
    largest = {parameter: max(each[parameter] for each in tiles) for parameter in tiles[0]}
    is_free = _has_free_tile(configs, tile)
    if not is_free:
        kept = {*kept, *SIDES}
    pins = {name: max(size, 1) for name, size in largest.items() if name in kept or name not in tile.keys}

    def reach(each: dict[str, int], side: str) -> int:
        return each[side] * (max(each["split_k"], 1) if side == "block_k" else 1)

    def divides(each: dict[str, int], side: str) -> bool:
        return sizes[side] % reach(each, side) == 0

    # A kernel whose every tile divides a size may have no mask along it.
    unmasked = [side for side in SIDES if all(divides(each, side) for each in tiles)]

    def shortlist() -> list[dict[str, int]]:
        splits = largest["split_k"] > 1
        options = {"family": "triton", "top": top, "pins": pins, "split_k": splits, **gemm.options}
        try:
            ranked = rank(gemm.m, gemm.n, gemm.k, device=device, **options)
        except RooftileError:  # Nothing with these pins launches, but one of the user's own may.
            return []
        return [
            {name: getattr(each, name) for name in (*largest, "warps", "stages")}
            | {"instruction": int(str(each.instruction).partition("x")[0] or 0)}
            for each in ranked
        ]

    picks = shortlist()
    unsafe = [side for side in unmasked if not all(divides(pick, side) for pick in picks)]
    # A step that loads one scale must not reach into the next one's group.
    is_scaled = gemm.options.get("scales") in ("block", "group")
    if is_scaled and any(pick["block_k"] > largest["block_k"] for pick in picks):
        unsafe.append("block_k")
    if unsafe:
        pins.update({side: largest[side] for side in unsafe})
        picks = shortlist()

    proposals: list[Proposal] = []
    for pick in picks:
        # A workspace may be sized for the largest split.
        if pick["split_k"] > max(largest["split_k"], 1) or not all(divides(pick, side) for side in unmasked):
            continue
        # A config that splits K may have a hook that clears C, so it is the template of another that does.
        templates = {
            _own_options(configs[index], tile): index
            for index in reversed(range(len(configs)))
            if (tiles[index]["split_k"] > 1) == (pick["split_k"] > 1)
            and (is_free or all(tiles[index][side] == pick[side] for side in SIDES))
        }
        for index in sorted(templates.values()):
            options = _rewritten(configs[index], tile, pick)
            options |= {key: divides(pick, _EVEN[fold(key)]) for key in options if fold(key) in _EVEN}
            if options not in configs and all(options != each.options for each in proposals):
                proposals.append(Proposal(index, options))
    return proposals


def _own_options(config: Options, tile: TileNames) -> frozenset[tuple[str, str]]:
    """Those that only the kernel's author understands."""
    return frozenset(
        each for each in tile.others(config) if each[0] not in _NEUTRAL and fold(each[0]) not in _EVEN
    )


def _has_free_tile(configs: Sequence[Options], tile: TileNames) -> bool:
    """Not if two sides share a name, or an option may be computed from them, as a HALF_N would be."""
    if len(set(tile.keys.values())) < len(tile.keys):
        return False
    by_tile: dict[tuple[int, ...], set[tuple[str, str]]] = {}
    for config in configs:
        by_tile.setdefault(tile.sides(config), set()).update(_own_options(config, tile))
    return (
        len({frozenset(each for each in options if each[0] != "pre_hook") for options in by_tile.values()})
        == 1
    )


def _rewritten(template: Options, tile: TileNames, pick: dict[str, int]) -> dict[str, object]:
    settings = {**_NEUTRAL, INSTRUCTION: pick["instruction"], "NUM_STAGES": pick["stages"]}
    options = {key: settings.get(key, value) for key, value in template.items()}
    options |= {key: pick[parameter] for parameter, key in tile.keys.items()}
    return options | {"num_warps": pick["warps"], "num_stages": pick["stages"]}
