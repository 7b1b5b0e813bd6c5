"""Workloads, diagnoses and the catalogue."""

from __future__ import annotations

from collections.abc import Mapping

from rooftile import types
from rooftile._ask import ask, report_of
from rooftile._device import Device, DeviceLike
from rooftile._errors import RooftileError
from rooftile._files import FileLike, files_of
from rooftile._records import Record, Row, flat_rows
from rooftile._typing import Unpack


class _Report(Record):
    def _rows(self, table: str, **more: list[Row]) -> list[Row]:
        tables = {key: value for key, value in self.items() if key != "warnings" and _is_table(value)} | more
        if table not in tables:
            raise RooftileError(
                f"There is no table {table!r}. Use one of {', '.join(tables)}.", field="table"
            )
        return flat_rows(tables[table])

    def __repr__(self) -> str:
        return "\n".join([f"{type(self).__name__}: {self['answer']}", *self["warnings"]])


def _is_table(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, Mapping) for item in value[:1])


class Workload(_Report, types.WorkloadReport):
    """What `rooftile workload --json` prints. Each object in it is a dict whose keys are attributes too."""

    def rows(self, table: str = "shapes") -> list[Row]:
        """A flat dict for each entry of one of its lists, as in `pandas.DataFrame(workload.rows())`.

        `"ops"` gives the operations of all its `steps`, each with its step's name as `step`.
        """
        return self._rows(table, ops=[{"step": step.name, **op} for step in self.steps for op in step.ops])


class Diagnosis(_Report, types.DiagnosisReport):
    """What `rooftile diagnose --json` prints, and its `markdown`. It is read as a `Workload` is."""

    def rows(self, table: str = "kernels") -> list[Row]:
        """A flat dict for each entry of one of its lists, as in `pandas.DataFrame(diagnosis.rows())`."""
        return self._rows(table)


def workload(
    *inputs: FileLike,
    device: DeviceLike | None = None,
    threads: int | None = None,
    **options: Unpack[types.WorkloadOptions],
) -> Workload:
    """Where the time of a model or a list of calls goes, and what to tune first.

    An input is the path of a file or a folder, a file's bytes or an open file: a model's `config.json`, a
    table of shapes, a BLAS log or a PyTorch trace, gzipped or not. It may also be a model's config as a dict,
    or the shapes as a DataFrame, as dicts or as `(m, n, k)`. `options` are those of `rooftile workload`, such
    as `tokens=[1, 64]` or `tp=8`. Without a `device`, it is the one that a trace names, or else this
    machine's. `threads` limits the cores that it takes.
    """
    return Workload(report_of("workload", *inputs, device=device, threads=threads, **options))


def diagnose(
    *inputs: FileLike,
    baseline: FileLike | None = None,
    device: DeviceLike | None = None,
    **options: Unpack[types.DiagnoseOptions],
) -> Diagnosis:
    """Which kernel of a profiled run to work on, what limits it, and what to try first.

    `inputs` are the files or folders of one run, from Nsight Compute, Nsight Systems, rocprof or PyTorch,
    given as for `workload`. With a trace, its model's config.json gives each kernel its operation and shape.
    `baseline` is an earlier run's, to compare with. Without a `device`, it is the one that the files name.
    `options` are those of `rooftile diagnose`.
    """
    earlier = files_of([] if baseline is None else [baseline])
    return Diagnosis(
        report_of("diagnose", *inputs, *earlier, baseline_files=len(earlier), device=device, **options)
    )


def devices() -> list[Device]:
    """The GPUs of the catalogue."""
    return [Device(device.id) for device in ask("devices").devices]
