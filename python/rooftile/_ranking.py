"""Ranking the configs of a GEMM or an MoE layer."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import Any, Generic, SupportsIndex, TypeVar, cast, overload

from rooftile import _core, types
from rooftile._ask import report_of
from rooftile._device import Device, DeviceLike, device_of
from rooftile._exports import Export
from rooftile._options import PARAMETERS, DTypeLike, Options, options_of, text_of
from rooftile._records import Row, flat_rows
from rooftile._typing import Unpack

_COLUMNS = (*PARAMETERS, "predicted_us")


@functools.lru_cache(maxsize=256)
def gemm_question(device: _core.LoadedDevice, options: Options) -> _core.Question:
    """Reading the options would take a tenth of the time of a ranking."""
    return device.gemm_question(options)


class _Explanation:
    """The whole report of a ranking. It is made when it is first read, as an autotuner never reads it."""

    def __init__(self, prefix: str, device: Device, options: Options) -> None:
        self.prefix = prefix
        self.device = device
        self.options = options

    def ask(self, command: str, **more: object) -> Any:  # noqa: ANN401
        options: dict[str, Any] = {**dict(self.options), **more}
        return report_of(self.prefix + command, device=self.device, **options)

    @functools.cached_property
    def report(self) -> Any:  # noqa: ANN401
        return self.ask("rank")

    def __getstate__(self) -> dict[str, Any]:
        # Another release may load it, and would rank otherwise.
        return {**vars(self), "report": self.report}


class RankedConfig(types.RankedConfig):
    """One config of a ranking, with the fields of docs/json.md as attributes and as keys.

    For the family `library` the tile is not known, so the parameters are None.
    """

    def __init__(self, row: tuple[Any, ...], explanation: _Explanation, index: int) -> None:
        vars(self).update(zip(_COLUMNS, row, strict=True))
        self._explanation = explanation
        self._index = index

    def _whole(self) -> Row:
        return cast(Row, self._explanation.report.configs[self._index])

    def __getitem__(self, key: str) -> Any:  # noqa: ANN401
        return vars(self)[key] if key in _COLUMNS else self._whole()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._whole())

    def __len__(self) -> int:
        return len(self._whole())

    def __hash__(self) -> int:
        return hash(tuple(self[name] for name in _COLUMNS))

    def __repr__(self) -> str:
        return f"<{self.text}: {self.predicted_us:,.1f} us>"


class MoeRankedConfig(RankedConfig, types.MoeRankedConfig):
    """The same for an MoE layer, with the times of its parts."""


Item = TypeVar("Item", bound=RankedConfig, covariant=True)
Report = TypeVar("Report", covariant=True)


class Ranking(Sequence[Item], Generic[Item, Report]):
    """Configs, best first, in the order of `rooftile rank`."""

    def __init__(self, item: type[Item], rows: list[tuple[Any, ...]], explanation: _Explanation) -> None:
        self._item = item
        self._rows = rows
        self._explanation = explanation

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | list[Item]:
        if isinstance(index, slice):
            return [self[index] for index in range(len(self))[index]]
        return self._item(self._rows[index], self._explanation, index)

    def __len__(self) -> int:
        return len(self._rows)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ranking) and list(self) == list(other)

    @property
    def device(self) -> Device:
        """The GPU that it is for."""
        return self._explanation.device

    @property
    def report(self) -> Report:
        """All that `rooftile rank --json` prints, such as the roofline."""
        return cast(Report, self._explanation.report)

    @property
    def answer(self) -> str:
        """A sentence on the best config."""
        return cast(str, self._explanation.report.answer)

    @property
    def warnings(self) -> list[str]:
        """Sentences on what may make the times wrong."""
        return cast(list[str], self._explanation.report.warnings)

    def rows(self) -> list[Row]:
        """A flat dict for each config, as in `pandas.DataFrame(ranking.rows())`."""
        return flat_rows(self)

    def export(self, target: str = "triton", **options: object) -> Export:
        """The same question as source text or a table. `options` are added to those of the ranking."""
        return Export(self._explanation.ask("export", target=target, several_files=True, **options))

    def __repr__(self) -> str:
        lines = [f"{config.predicted_us:12,.1f} us  {config.text}" for config in self]
        return "\n".join([f"{self.device.name}: {self.answer}", *lines, *self.warnings])


def rank(
    m: SupportsIndex,
    n: SupportsIndex,
    k: SupportsIndex,
    *,
    device: DeviceLike | None = None,
    dtype: DTypeLike = None,
    top: SupportsIndex | None = None,
    **options: Unpack[types.RankOptions],
) -> Ranking[RankedConfig, types.RankReport]:
    """The best `top` configs (default 10) for the row-major GEMM C[m,n] = A[m,k] B[k,n].

    `device` is whatever `Device` takes; without one, it is the GPU that PyTorch or Triton is using. `dtype`
    is that of A and B (default bf16), or a quantisation such as `"awq"`. `options` are those of `rooftile
    rank`, such as `family="cutlass3"`, `layout="rr"`, `batch=8` or `pins={"block_k": 64}`. `pins` may
    also be a `triton.Config` or a result, and `names` a dict such as `{"block_m": "BM", "group_m": None}`.

    >>> best = rank(4096, 4096, 4096, device="h100-sxm", dtype="bf16", top=5)[0]
    >>> best.block_m, best.stages, best.predicted_us, best.why
    """
    gpu = device_of(device)
    stated = options_of({"dtype": dtype, "top": top, **options})
    sizes = (text_of(m), text_of(n), text_of(k))
    rows = gemm_question(gpu._loaded, stated).shortlist(sizes)
    return Ranking(RankedConfig, rows, _Explanation("", gpu, (*zip("mnk", sizes, strict=True), *stated)))


def rank_moe(
    tokens: SupportsIndex,
    hidden: SupportsIndex,
    intermediate: SupportsIndex,
    experts: SupportsIndex,
    top_k: SupportsIndex,
    *,
    device: DeviceLike | None = None,
    dtype: DTypeLike = None,
    top: SupportsIndex | None = None,
    **options: Unpack[types.MoeRankOptions],
) -> Ranking[MoeRankedConfig, types.MoeRankReport]:
    """As `rank`, for a mixture-of-experts layer on a batch of `tokens`.

    `intermediate` and `experts` are the whole model's; the options `tp` and `ep` share them among GPUs.
    """
    gpu = device_of(device)
    layer = {"tokens": tokens, "hidden": hidden, "intermediate": intermediate, "experts": experts}
    stated = options_of({**layer, "top_k": top_k, "dtype": dtype, "top": top, **options})
    rows = gpu._loaded.moe_question(stated).shortlist(None)
    return Ranking(MoeRankedConfig, rows, _Explanation("moe_", gpu, stated))
