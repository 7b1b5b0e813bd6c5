"""What the command and the exported script share: their limits, options and exit status."""

import argparse
import math
from collections import Counter
from pathlib import Path
from typing import NamedTuple


class Limits(NamedTuple):
    budget_s: float = math.inf  # For the whole run.
    timeout_s: float = 300  # For compiling one config, and again for running it.
    jobs: int | None = None  # Processes that compile. By default, one core is left free.


def exit_status(counts: Counter[str]) -> int:
    """From the number of trials of each status."""
    return int(counts["wrong"] > 0 or counts["timed"] + counts["checked"] == 0)


def seconds(text: str) -> float:
    if not float(text) > 0:
        raise ValueError(text)
    return float(text)


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def add_sweep_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-o",
        "--output",
        type=Path,
        default="timings.csv",
        help="the CSV file to add to (default %(default)s)",
    )
    add("--force", action="store_true", help="replace a file that cannot take these rows")
    add("--budget", type=seconds, default=math.inf, metavar="SECONDS", help="stop after this long")
    add(
        "--timeout",
        type=seconds,
        default=Limits().timeout_s,
        metavar="SECONDS",
        help="for one config (default 300)",
    )
    add(
        "--jobs",
        type=count,
        metavar="N",
        help="processes that compile (default: all cores but one, up to 32)",
    )
