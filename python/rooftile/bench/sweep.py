"""Runs trials, writes each right one as it comes, and counts the rest."""

import contextlib
import sys
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rooftile.bench.gpu import INTERPRETED, Gpu
from rooftile.bench.options import Limits, exit_status
from rooftile.bench.schedule import Schedule
from rooftile.bench.table import Table
from rooftile.bench.trial import Outcome, Trial

MOST_LISTED = 200  # Of a longer run, only progress and each problem's first failures are printed.
LISTED_FAILURES = 3
PROGRESS_S = 15


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def warn_of_other_arch(arch: str, gpu: Gpu) -> None:
    if gpu.arch not in ("", arch):
        say(f"Warning: the configs were chosen for {arch}, but this GPU is {gpu.arch}.")


class Sweep:
    def __init__(self, trials: Sequence[Trial], gpu: Gpu, output: Path, force: bool = False) -> None:
        """Checks the output, and measures nothing yet."""
        self.gpu = gpu
        self.table = Table(output, trials, gpu, force)
        self.outcomes = dict.fromkeys(trials, Outcome("unreached"))

    def run(self, limits: Limits, worker_command: Sequence[str]) -> None:
        """However it ends, the finished trials are in the file and in `outcomes`."""
        if INTERPRETED:
            say("Warning: the interpreter checks results and times nothing, so time_us is left empty.")
        lists_all = len(self.outcomes) <= MOST_LISTED
        failures: Counter[object] = Counter()
        said_at = time.monotonic()
        schedule = Schedule(list(self.outcomes), self.gpu, limits, worker_command)
        try:
            with contextlib.closing(schedule.outcomes()) as outcomes:
                for done, (trial, outcome) in enumerate(outcomes, 1):
                    if outcome.reason:
                        failures[trial.case] += 1
                    else:
                        self.table.add(trial, outcome.time_us)
                    self.outcomes[trial] = outcome
                    if lists_all or (outcome.reason and failures[trial.case] <= LISTED_FAILURES):
                        result = "right" if outcome.time_us is None else f"{outcome.time_us:.1f} us"
                        result = f"left out: {outcome.reason}" if outcome.reason else result
                        say(f"{trial.case}, {trial.config}: {result}")
                    elif time.monotonic() - said_at > PROGRESS_S:
                        said_at = time.monotonic()
                        say(f"{done:,} of {len(self.outcomes):,} done.")
        finally:
            say(self.summary())

    def counts(self) -> Counter[str]:
        return Counter(outcome.status for outcome in self.outcomes.values())

    def summary(self) -> str:
        counts = self.counts()
        added = counts["timed"] + counts["checked"]
        kind = "checked configs" if INTERPRETED else "timings"
        text = f"Added {added:,} of {len(self.outcomes):,} {kind} to {self.table.path}."
        rest = {"wrong": "wrong", "failed": "failed", "unreached": "not reached"}
        if parts := [f"{counts[status]:,} {words}" for status, words in rest.items() if counts[status]]:
            text += f" Left out: {', '.join(parts)}."
        return text

    def exit_status(self) -> int:
        return exit_status(self.counts())
