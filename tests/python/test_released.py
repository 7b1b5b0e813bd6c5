"""The programs that were written for each release, on the present package."""

import subprocess
import sys

import pytest
from program import ROOT

CALLERS = sorted((ROOT / "tests/released").glob("*/callers/caller.py"))


@pytest.mark.parametrize("caller", CALLERS, ids=lambda caller: caller.parts[-3])
def test_a_released_caller_runs(caller):
    run = subprocess.run(
        [sys.executable, caller], cwd=caller.parents[1] / "files", capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
