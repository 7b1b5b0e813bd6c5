"""Ranks GEMM and MoE configurations for a GPU and says why, without running anything.

>>> import rooftile
>>> best = rooftile.rank(4096, 4096, 4096, device="h100-sxm", dtype="bf16", top=5)[0]
>>> best.block_m, best.block_n, best.block_k, best.predicted_us

`rooftile.triton` and `rooftile.inductor` put the same ranking inside those autotuners.
"""

import importlib
import importlib.util
from typing import TYPE_CHECKING

from rooftile import types
from rooftile._ask import ask
from rooftile._core import VERSION
from rooftile._device import Device
from rooftile._errors import RooftileError, RooftileWarning
from rooftile._exports import Export, export, export_moe, export_workload
from rooftile._prepared import Pick, Prepared, prepare
from rooftile._ranking import MoeRankedConfig, RankedConfig, Ranking, rank, rank_moe
from rooftile._records import Records
from rooftile._reports import Diagnosis, Workload, devices, diagnose, workload
from rooftile._scores import Score, score, score_moe, score_table

__version__ = VERSION
__all__ = [
    "Device",
    "Diagnosis",
    "Export",
    "MoeRankedConfig",
    "Pick",
    "Prepared",
    "RankedConfig",
    "Ranking",
    "Records",
    "RooftileError",
    "RooftileWarning",
    "Score",
    "Workload",
    "ask",
    "devices",
    "diagnose",
    "export",
    "export_moe",
    "export_workload",
    "prepare",
    "rank",
    "rank_moe",
    "score",
    "score_moe",
    "score_table",
    "types",
    "workload",
]

if TYPE_CHECKING:
    from rooftile import bench as bench
    from rooftile import detect as detect
    from rooftile import inductor as inductor
    from rooftile import triton as triton
else:

    def __getattr__(name: str) -> object:
        """A submodule is imported when it is first used, as some import PyTorch or Triton."""
        if (
            name.isidentifier()
            and not name.startswith("_")
            and importlib.util.find_spec(f"{__name__}.{name}")
        ):
            return importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
