"""The command line, which the package must agree with."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "docs" / "examples"


def output_of(*arguments):
    command = [sys.executable, "-m", "rooftile", *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def report_of(*arguments):
    return json.loads(output_of(*arguments, "--json"))
