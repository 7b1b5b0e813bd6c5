"""Choosing which of a list of configs to time."""

import contextlib
import sys
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rooftile._device import Device
from rooftile._errors import RooftileError
from rooftile._hooks.refusals import NotModelled
from rooftile._hooks.tiles import Options, TileNames
from rooftile._scores import Score, score

# Configs that differ only in these are one kernel.
_VARIATIONS = ("group_m", "cluster_m", "cluster_n")


@dataclass(frozen=True)
class Gemm:
    m: int
    n: int
    k: int
    options: dict[str, Any]  # Of `rooftile.score`.


class _Candidate(NamedTuple):
    predicted_us: float
    position: int  # In the caller's list.
    surely_fits: bool
    kernel: tuple[int, ...]
    others: frozenset[tuple[str, str]]


def _capability(device: Device) -> int:
    """90 for sm_90, and 0 for an AMD GPU."""
    return int(device.arch[3:].rstrip("af")) if device.arch.startswith("sm_") else 0


def has_tma(device: Device) -> bool:
    return _capability(device) >= 90


def has_tf32(device: Device) -> bool:
    return device.arch == "gfx942" or _capability(device) >= 80


def installed_triton_release() -> str | None:
    """Such as "3.6". Whoever has Triton configs to prune has imported it."""
    version = getattr(sys.modules.get("triton"), "__version__", None)
    return version and ".".join(version.split(".")[:2])


def check_top(top: object) -> None:
    if isinstance(top, bool) or not isinstance(top, int) or top < 1:
        raise RooftileError(f"top is {top!r}. Give how many configs to keep, from 1 up.", field="top")


def choose(
    configs: Sequence[Options], tile: TileNames, gemm: Gemm, device: Device, top: int, all_variants: bool
) -> list[int]:
    """The indices of the `top` best configs that launch, the fastest first. There is at least one."""
    candidates = _launching(configs, tile, gemm, device)
    kernels: dict[tuple[int, ...], dict[object, _Candidate]] = {}
    for candidate in candidates:
        # Each variant of a kernel counts once, at its best tile order.
        kernels.setdefault(candidate.kernel, {}).setdefault(candidate.others, candidate)
    best = [list(variants.values()) for variants in kernels.values()][:top]
    chosen = [each for variants in best for each in variants] if all_variants else _allot_variants(best, top)
    chosen += sorted(set(candidates) - set(chosen))[: max(top - len(chosen), 0)]

    # Triton passes over a config that turns out too large, but fails if all of them do.
    sure = next((each for each in candidates if each.surely_fits), None)
    if sure and not any(each.surely_fits for each in chosen):
        chosen[-1] = sure
    return [each.position for each in sorted(chosen)]


def _launching(configs: Sequence[Options], tile: TileNames, gemm: Gemm, device: Device) -> list[_Candidate]:
    """The fastest first, and equals in the caller's order."""
    blocks = [tile.parameters(config) for config in configs]
    scores = _scores(blocks, gemm, device)
    limit = device.profile["device"]["figures"]["shared_bytes_per_block"]["value"]
    candidates = [
        _Candidate(
            scored.predicted_us,
            index,
            scored.fit == "fits",
            tuple(value for name, value in blocks[index].items() if name not in _VARIATIONS),
            tile.others(configs[index]),
        )
        for index, scored in scores.items()
        if scored.fit != "fails" and scored.shared_bytes <= limit
    ]
    if not candidates:
        reason = next(iter(scores.values())).fit_reason.rstrip(".")
        raise NotModelled(f"None of its configs is predicted to launch. Of the first: {reason}.")
    return sorted(candidates)


def _scores(blocks: list[dict[str, int]], gemm: Gemm, device: Device) -> dict[int, Score]:
    """By index. A config beyond the model's limits, such as a tile side of 0 or 16,384, is left out."""

    def score_all(some: list[dict[str, int]]) -> list[Score]:
        return score(some, gemm.m, gemm.n, gemm.k, device=device, family="triton", **gemm.options)

    try:
        return dict(enumerate(score_all(blocks)))
    except RooftileError:
        scores = {}
        for index, block in enumerate(blocks):
            with contextlib.suppress(RooftileError):
                (scores[index],) = score_all([block])
        if not scores:  # The fault is the problem's.
            raise
        return scores


def _allot_variants(kernels: list[list[_Candidate]], top: int) -> list[_Candidate]:
    """Only timing can tell a kernel's variants apart, yet they must leave room for other kernels.

    So the best kernel keeps all of its variants if they are few. Each other kernel gets the one whose
    options' values have been taken least.
    """
    chosen = list(kernels[0]) if len(kernels[0]) < top else []
    taken = Counter(option for each in chosen for option in each.others)
    waiting = deque(kernels[1:] if chosen else kernels)
    while waiting and len(chosen) < top:
        variants = waiting.popleft()
        pick = min(variants, key=lambda each: sum(taken[option] for option in each.others))
        chosen.append(pick)
        taken.update(pick.others)
        if rest := [each for each in variants if each is not pick]:
            waiting.append(rest)
    return chosen
