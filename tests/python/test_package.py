import importlib
import inspect
import re
import shutil
import signal
import subprocess
import sys
import typing

import pytest
from program import EXAMPLES, ROOT, output_of

import rooftile


def test_the_command_is_the_program():
    assert rooftile.__version__ in output_of("--version")
    failed = subprocess.run([sys.executable, "-m", "rooftile", "rank", "0x0x0"], capture_output=True)
    assert failed.returncode == 2 and failed.stderr


def test_the_command_ends_quietly_on_a_closed_pipe():
    with subprocess.Popen(
        [sys.executable, "-m", "rooftile", "schema"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", -signal.SIGPIPE)


def test_it_needs_only_the_standard_library():
    code = """if True:
        import sys
        before = set(sys.modules)
        import rooftile
        rooftile.rank(64, 64, 64, device="l40s", top=1).rows()
        import rooftile.bench, rooftile.detect, rooftile.inductor, rooftile.triton
        print(*{name.split(".")[0] for name in sys.modules.keys() - before} - sys.stdlib_module_names)
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["rooftile"]


def test_submodules_load_on_first_use():
    code = "import rooftile; print(rooftile.triton.prune.__name__, hasattr(rooftile, 'tritom'))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["prune", "False"]


@pytest.mark.parametrize("name", rooftile.__all__)
def test_every_public_name_has_a_docstring(name):
    assert inspect.cleandoc(getattr(rooftile, name).__doc__)


@pytest.mark.parametrize("module", ["", ".bench", ".detect", ".inductor", ".triton", ".types"])
def test_every_public_annotation_resolves(module):
    names = vars(importlib.import_module(f"rooftile{module}"))
    public = [names[name] for name in names.get("__all__", names)]
    classes = [each for each in public if inspect.isclass(each) and each.__module__.startswith("rooftile")]
    members = [getattr(member, "fget", member) for each in classes for member in vars(each).values()]
    functions = [each for each in public + members if inspect.isfunction(each)]
    assert [hints for each in classes + functions if (hints := typing.get_type_hints(each))]


def test_on_gpu_explains_every_option_without_a_python():
    script = ROOT / "scripts/on-gpu"
    printed = subprocess.check_output(["env", "PYTHON=false", script, "--jobs", "2", "--help"], text=True)
    parsed = re.findall(
        r'add_argument.*?"(--\w+)"', (ROOT / "python/rooftile/bench/contribute.py").read_text()
    )
    assert parsed and re.findall(r"(--\w+) [A-Z]+  +\w", printed) == parsed


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"(?ms)^```python\n(.*?)^```", (ROOT / "docs/python.md").read_text())
    names = {}
    for block in blocks:
        exec(re.sub(r"(?m)^.*# Needs .*", "", block), names)
    assert "best" in names
