"""Configs as another tool takes them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import SupportsIndex

from rooftile import types
from rooftile._ask import report_of
from rooftile._device import DeviceLike
from rooftile._errors import RooftileError
from rooftile._files import FileLike
from rooftile._options import DTypeLike
from rooftile._records import Record, Row, flat_rows
from rooftile._typing import Unpack


class Export(Record, types.Exported):
    """An export's `files`, its `notes` and, but for a workload's, its `configs`. `str` gives its `text`."""

    @property
    def text(self) -> str:
        """That of its one file."""
        if len(self.files) > 1:
            raise RooftileError(f"This export has {len(self.files)} files. Read its .files, or .save them.")
        return self.files[0].text

    def save(self, folder: str | os.PathLike[str] = ".", *, force: bool = False) -> list[Path]:
        """Writes each file under its own name, and gives their paths.

        If a different file has one of the names, nothing is written, unless `force` is set.
        """
        contents = {Path(folder, file.name): file.text.encode() for file in self.files}
        for path, content in contents.items():
            if not force and path.exists() and path.read_bytes() != content:
                raise RooftileError(f"{path} holds something else. Give another folder, or force=True.")
        for path, content in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            # An engine that starts meanwhile, or a full disk, never leaves half a file in use.
            partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
            try:
                partial.write_bytes(content)
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)
        return list(contents)

    def rows(self) -> list[Row]:
        """A dict for each config, as in `pandas.DataFrame(export.rows())`. A workload's lists none."""
        return flat_rows(self.get("configs", []))

    def __str__(self) -> str:
        return self.text if len(self.files) == 1 else repr(self)

    def __repr__(self) -> str:
        return f"<Export of {', '.join(file.name for file in self.files)}>"


def export(
    m: SupportsIndex,
    n: SupportsIndex,
    k: SupportsIndex,
    *,
    target: str = "triton",
    device: DeviceLike | None = None,
    dtype: DTypeLike = None,
    top: SupportsIndex | None = None,
    **options: Unpack[types.ExportOptions],
) -> Export:
    """The best configs of a GEMM for a `target` such as `triton`, `vllm`, `cutlass`, `ck` or `csv`.

    The other arguments are those of `rank`. With `tokens`, it is the fewest configs that serve those values
    of m.
    """
    return Export(
        report_of(
            "export",
            several_files=True,
            m=m,
            n=n,
            k=k,
            target=target,
            device=device,
            dtype=dtype,
            top=top,
            **options,
        )
    )


def export_moe(
    hidden: SupportsIndex,
    intermediate: SupportsIndex,
    experts: SupportsIndex,
    top_k: SupportsIndex,
    *,
    target: str = "vllm",
    tokens: SupportsIndex | Sequence[SupportsIndex] | str | None = None,
    device: DeviceLike | None = None,
    dtype: DTypeLike = None,
    top: SupportsIndex | None = None,
    **options: Unpack[types.MoeExportOptions],
) -> Export:
    """The same for the layer of `rank_moe`. Without `tokens`, it serves the engines' own batch sizes."""
    layer = {"hidden": hidden, "intermediate": intermediate, "experts": experts, "top_k": top_k}
    stated: Row = {**layer, "tokens": tokens, "dtype": dtype, "top": top, **options}
    return Export(report_of("moe_export", several_files=True, target=target, device=device, **stated))


def export_workload(
    *inputs: FileLike,
    target: str = "triton",
    device: DeviceLike | None = None,
    threads: int | None = None,
    **options: Unpack[types.WorkloadExportOptions],
) -> Export:
    """The same for all the shapes of a `workload`."""
    return Export(
        report_of(
            "workload_export",
            *inputs,
            several_files=True,
            target=target,
            device=device,
            threads=threads,
            **options,
        )
    )
