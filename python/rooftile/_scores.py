"""Predictions for a caller's own configs, or for the rows of a table."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterable
from typing import Literal, SupportsIndex

from rooftile import _core, types
from rooftile._device import DeviceLike, device_of
from rooftile._errors import warn
from rooftile._files import FileLike, files_of, only_table
from rooftile._options import PARAMETERS, ConfigLike, DTypeLike, config_texts, options_of, text_of
from rooftile._ranking import gemm_question
from rooftile._records import Record, Records
from rooftile._typing import Unpack

_COLUMNS = (
    *PARAMETERS,
    *("predicted_us", "predicted_cycles", "shared_bytes", "fit", "low_us", "high_us", "validated"),
    *("limiter", "spill_risk", "fit_reason", "rests_on"),
)
_JSON_SCALAR = re.compile(r"true|false|-?(0|[1-9][0-9]{0,18})(\.[0-9]+)?([eE][+-]?[0-9]{1,2})?")


class Score(Record, types.ConfigParameters):
    """A config with the columns that `rooftile score` adds. It has a time even if its `fit` is `fails`."""

    predicted_us: float
    predicted_cycles: float
    low_us: float
    high_us: float
    fit: Literal["fits", "borderline", "fails"]
    fit_reason: str
    shared_bytes: int
    spill_risk: types.SpillRisk
    limiter: types.Limiter
    rests_on: str
    validated: bool


def _scores(
    question: _core.Question, sizes: tuple[str, str, str] | None, configs: Iterable[ConfigLike]
) -> Records[Score]:
    rows = question.score(sizes, config_texts(configs))
    return Records(Score(zip(_COLUMNS, row, strict=True)) for row in rows)


def score(
    configs: Iterable[ConfigLike],
    m: SupportsIndex,
    n: SupportsIndex,
    k: SupportsIndex,
    *,
    device: DeviceLike | None = None,
    dtype: DTypeLike = None,
    **options: Unpack[types.RankOptions],
) -> Records[Score]:
    """A time, its range and a `fit` for each of `configs` on one GEMM, in order. The rest is as for `rank`.

    A config is a result of ours, a `triton.Config`, a dict such as `{"block_m": 128, ...}` or `{"BLOCK_M":
    128, "num_warps": 8, ...}`, or text such as `"128x128x64 stages=4"`. The option `names` gives your
    kernel's own.
    """
    question = gemm_question(device_of(device)._loaded, options_of({"dtype": dtype, **options}))
    return _scores(question, (text_of(m), text_of(n), text_of(k)), configs)


def score_moe(
    configs: Iterable[ConfigLike],
    tokens: SupportsIndex,
    hidden: SupportsIndex,
    intermediate: SupportsIndex,
    experts: SupportsIndex,
    top_k: SupportsIndex,
    *,
    device: DeviceLike | None = None,
    dtype: DTypeLike = None,
    **options: Unpack[types.MoeRankOptions],
) -> Records[Score]:
    """As `score`, on the layer of `rank_moe`."""
    layer = {"tokens": tokens, "hidden": hidden, "intermediate": intermediate, "experts": experts}
    stated = options_of({**layer, "top_k": top_k, "dtype": dtype, **options})
    return _scores(device_of(device)._loaded.moe_question(stated), None, configs)


class TableOptions(types.EvaluateOptions, total=False):
    model: str | None
    """physical (default) or closed-form."""


def _cell_value(text: str) -> object:
    return json.loads(text) if _JSON_SCALAR.fullmatch(text) else text or None


def _given_value(text: str) -> object:
    """A cell of the user's becomes a number only if that loses nothing, so "1e5" and "3.10" stay text."""
    value = _cell_value(text)
    return value if value is None or json.dumps(value) == text else text


def score_table(
    table: FileLike, *, device: DeviceLike | None = None, **defaults: Unpack[TableOptions]
) -> Records[Score]:
    """What `rooftile score` gives: each row of a table, of any `op`, with its prediction added.

    `table` is a list of dicts, a DataFrame, or a file. `defaults` fill what a row leaves out, such as
    `dtype="fp16"`. A row that cannot be predicted has the `fit` `fails`, a `fit_reason` and no time.
    """
    file = only_table(files_of([table]))
    text, notes = device_of(device)._loaded.score_file(options_of(defaults), file)
    for note in notes:
        warn(note)
    header, *rows = csv.reader(io.StringIO(text, newline=""))
    given = header.index("predicted_us")
    values = ([*map(_given_value, row[:given]), *map(_cell_value, row[given:])] for row in rows)
    return Records(Score(zip(header, row, strict=True)) for row in values)
