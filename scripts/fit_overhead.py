"""Fits the constants of core/workload/engine_overhead.cpp to measured steps, and tries them on GPUs left out.

    python3 scripts/fit_overhead.py STEPS.csv

The table has the columns device, model, tp, prompts, output, prefill_ms and decode_ms. A model is a
config.json beside it. Only steps on one GPU are fitted, since an error in communication would pass for
overhead.
"""

import csv
import itertools
import json
import statistics
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

PROGRAM = Path(__file__).resolve().parent.parent / "build/native/rooftile"
# The candidates for the microseconds of a step, and of each of its tokens.
GRID = list(itertools.product(range(0, 2001, 50), [tenths / 10 for tenths in range(51)]))


@dataclass(frozen=True)
class Step:
    device: str
    gpus: int
    phase: str
    tokens: int
    kernels_us: float
    measured_us: float

    def error(self, overhead: tuple[float, float]) -> float:
        step_us, token_us = overhead
        return abs((self.kernels_us + step_us + token_us * self.tokens) / self.measured_us - 1)


def predict(row: dict[str, str], folder: Path) -> list[Step]:
    command = [str(PROGRAM), "workload", str(folder / row["model"]), "--device", row["device"]]
    command += ["--tp", row["tp"]]
    command += ["--prompts", row["prompts"].replace(" ", ","), "--output-tokens", row["output"], "--json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return [
        Step(
            device=row["device"],
            gpus=int(row["tp"]),
            phase=step["phase"],
            tokens=step["tokens"],
            kernels_us=sum(part["predicted_us"] for part in step["split"] if part["kind"] != "engine"),
            measured_us=1e3 * float(row[f"{step['phase']}_ms"]),
        )
        for step in report["steps"]
    ]


def fit(steps: Sequence[Step]) -> tuple[float, float]:
    alone = [step for step in steps if step.gpus == 1]
    return min(GRID, key=lambda overhead: sum(step.error(overhead) for step in alone))


def main(table: Path) -> None:
    with table.open(newline="") as file:
        steps = [step for row in csv.DictReader(file) for step in predict(row, table.parent)]
    overhead = fit(steps)
    print(f"{overhead[0]} µs a step and {overhead[1]} µs a token")
    devices = sorted({step.device for step in steps})
    without = {device: fit([step for step in steps if step.device != device]) for device in devices}
    for phase in ("prefill", "decode"):
        own = [step for step in steps if step.phase == phase]
        print(f"{phase}: mean error {statistics.mean(step.error(overhead) for step in own):.1%}")
        for device in [*devices, None]:
            errors = [step.error(without[step.device]) for step in own if device in (step.device, None)]
            print(f"  {device or 'each GPU'} left out: {statistics.mean(errors):.1%} on {len(errors)} steps")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
