"""What the checks of installed copies share. Each works outside the checkout, with the system's own tools."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from serving import PROGRAM, ROOT

BUILD = Path(PROGRAM).parent
TOOLS = Path(os.environ["ROOFTILE_ENV"])

# As for someone who has never run our scripts.
OUTSIDE = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("CONDA_PREFIX", "CMAKE_PREFIX_PATH", "CXX", "CCACHE", "ROOFTILE"))
} | {"PATH": os.pathsep.join(part for part in os.get_exec_path() if not Path(part).is_relative_to(TOOLS))}


def run(*command: str | Path, cwd: Path | None = None, env: Mapping[str, str] = OUTSIDE) -> str:
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise AssertionError(f"{command} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout.strip()


def tool(name: str, *oldest: int) -> str:
    """The system's, if it has that release or a later one; otherwise the one that built Rooftile."""
    path = shutil.which(name, path=OUTSIDE["PATH"])
    release = re.search(r"(\d+)\.(\d+)", run(path, "--version")) if path else None
    return (
        path
        if path and release and tuple(map(int, release.groups())) >= oldest
        else str(TOOLS / "bin" / name)
    )


def ranking(*arguments: str) -> dict[str, Any]:
    """The built program's, which every installed copy must match."""
    return dict(json.loads(run(PROGRAM, "rank", *arguments, "--json")))


def scratch(case: type[unittest.TestCase]) -> Path:
    folder = tempfile.TemporaryDirectory(prefix="rooftile-check-")
    case.addClassCleanup(folder.cleanup)
    return Path(folder.name).resolve()


def code_blocks(page: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)
