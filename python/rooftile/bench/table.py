"""The CSV file that `rooftile evaluate` and `rooftile calibrate` read."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

from rooftile.bench.gpu import INSTALLED_RELEASE, CannotStartError, Gpu
from rooftile.bench.trial import Trial

# A new file has them all, so that any later run can add to it.
COLUMNS = (
    "family,dtype,out_dtype,layout,batch,m,n,k,block_m,block_n,block_k,stages,warps,"
    "cluster_m,cluster_n,split_k,schedule,instruction,time_us,group_m,"
    "b_dtype,acc_dtype,groups,scales,group_size,zero_points,accumulate,triton_release,"
    "op,tokens,hidden,intermediate,experts,top_k,tp,ep,gated,routing,part,engine,gpu"
)
USUAL_RELEASE = "3.6"  # What a row that names none is taken to be.


def cells_of(trial: Trial) -> dict[str, object]:
    return {"family": "triton"} | trial.case.cells() | trial.config.cells()


class Table:
    """Rows go after those already in the file. With `force`, a file that cannot take them is replaced."""

    def __init__(self, path: Path, trials: Iterable[Trial], gpu: Gpu, force: bool) -> None:
        self.path, self.gpu = path, gpu
        self.columns = COLUMNS.split(",")
        # The first row brings these, so a run that gives none changes no file.
        self.mode, self.opening = "w", COLUMNS + "\n"
        try:
            if not path.exists():
                path.touch(exist_ok=False)
                path.unlink()
            elif not path.is_file():
                raise OSError("it is not a plain file")
            else:
                self.take_over(trials, force)
        except OSError as error:
            raise CannotStartError(
                f"Cannot write {path}: {error.strerror or error}. Name another file."
            ) from error

    def take_over(self, trials: Iterable[Trial], force: bool) -> None:
        with self.path.open("r+", newline="", encoding="utf-8-sig", errors="replace") as file:
            text = file.read()
        if not text:
            return
        try:
            self.columns = self.columns_of(text, trials)
        except (ValueError, csv.Error) as error:
            if force:
                return
            raise CannotStartError(
                f"Cannot add to {self.path}: {error}. Name another file, or replace it with --force."
            ) from error
        self.mode, self.opening = "a", "" if text.endswith("\n") else "\n"

    def columns_of(self, text: str, trials: Iterable[Trial]) -> list[str]:
        table = csv.DictReader(io.StringIO(text, newline=""))
        columns = list(table.fieldnames or ())
        needed = {"time_us"}.union(*map(cells_of, trials))
        if INSTALLED_RELEASE != USUAL_RELEASE:
            needed.add("triton_release")
        if "time_us" not in columns:
            raise ValueError("it is not a table with a time_us column")
        if missing := sorted(needed.difference(columns)):
            raise ValueError(f"it holds a table with no {missing[0]} column")
        for row in table if self.gpu.target else ():
            if row["time_us"] and row.get("gpu") not in (None, "", self.gpu.name):
                raise ValueError(f"it holds times of another GPU, {row['gpu']!r}")
        return columns

    def add(self, trial: Trial, time_us: float | None) -> None:
        row = cells_of(trial) | {"triton_release": INSTALLED_RELEASE, "gpu": self.gpu.name}
        row["time_us"] = "" if time_us is None else f"{time_us:.3f}"
        with self.path.open(self.mode, newline="", encoding="utf-8") as file:
            file.write(self.opening)
            csv.DictWriter(file, self.columns, extrasaction="ignore", lineterminator="\n").writerow(row)
        self.mode, self.opening = "a", ""
