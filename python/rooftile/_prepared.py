"""A caller's list of configs, read once and then ranked for one GEMM after another."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, SupportsIndex

from rooftile import types
from rooftile._device import Device, DeviceLike, device_of
from rooftile._errors import RooftileError
from rooftile._options import PARAMETERS, ConfigLike, DTypeLike, Options, config_texts, options_of, text_of
from rooftile._ranking import gemm_question
from rooftile._records import Record, Records
from rooftile._typing import Unpack

_COLUMNS = (*PARAMETERS, "index", "predicted_us", "fit", "shared_bytes", "spill_risk")
_FIXED_OPTIONS = frozenset(("sms", "clock_mhz", "dram_gbps", "names"))


class Pick(Record, types.ConfigParameters):
    """One of your configs, with the family's defaults filled in. `index` is its place in your list."""

    index: int
    predicted_us: float
    fit: Literal["fits", "borderline"]
    shared_bytes: int
    spill_risk: types.SpillRisk


class Prepared:
    """What `prepare` gives. Threads may share it."""

    def __init__(self, configs: list[tuple[str, bool]], device: Device, options: Options) -> None:
        self._configs = configs
        self._device = device
        self._options = options
        self._prepared = gemm_question(device._loaded, options).prepare(configs)

    def best(
        self,
        m: SupportsIndex,
        n: SupportsIndex,
        k: SupportsIndex,
        *,
        dtype: DTypeLike = None,
        top: SupportsIndex | None = None,
        **options: Unpack[types.RankOptions],
    ) -> Records[Pick]:
        """The `top` fastest (default 10) of those that can launch: fewer, or none, if fewer can.

        `dtype` and `options`, such as `batch` or `layout`, take the place of those given to `prepare`.
        """
        if fixed := _FIXED_OPTIONS.intersection(options):
            raise RooftileError(f"Give {min(fixed)} to prepare, and not to best.", field=min(fixed))
        stated = self._options + options_of({"dtype": dtype, "top": top, **options})
        question = gemm_question(self._device._loaded, stated)
        rows = question.best(self._prepared, (text_of(m), text_of(n), text_of(k)))
        return Records([Pick(zip(_COLUMNS, row, strict=True)) for row in rows])

    def __reduce__(self) -> tuple[Any, ...]:
        return Prepared, (self._configs, self._device, self._options)

    def __repr__(self) -> str:
        return f"<Prepared: {len(self._configs):,} configs on the {self._device.name}>"


def prepare(
    configs: Iterable[ConfigLike],
    *,
    device: DeviceLike | None = None,
    dtype: DTypeLike = None,
    **options: Unpack[types.RankOptions],
) -> Prepared:
    """Reads your configs once, so that `best` finds the fastest for a new GEMM far sooner than `score`.

    The arguments are those of `score`.
    """
    return Prepared(config_texts(configs), device_of(device), options_of({"dtype": dtype, **options}))
