"""What `scripts/build python` leaves, and a clone, each installed by pip outside the checkout.

pip has no index here, so a build from source takes scikit-build-core and nanobind from scripts/python.yml.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import urllib.request
import zipfile
from pathlib import Path

import pytest
from program import EXAMPLES, ROOT

DIST = ROOT / "build" / "dist"
SYSTEM = {"PATH": "/usr/bin:/bin", "HOME": str(Path.home()), "PIP_NO_INDEX": "1", "PIP_NO_CACHE_DIR": "1"}
# Unoptimised, it builds in a third of the time.
QUICKLY = {
    "SKBUILD_CMAKE_BUILD_TYPE": "Debug",
    "CXXFLAGS": "-g0",
    "CMAKE_ARGS": "-DCMAKE_CXX_FLAGS_DEBUG=-g0",
}


def run(*command, **variables):
    done = subprocess.run(command, cwd="/", env=SYSTEM | variables, capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout + done.stderr)[-5000:]
    return done.stdout


def python_of(environment):
    script = 'cd "$0" && source scripts/lib/environment.sh && ensure_env "$1"'
    return Path(
        subprocess.check_output(["bash", "-c", script, ROOT, environment], text=True).strip(), "bin/python"
    )


def install(source, folder, python=sys.executable, **variables):
    run(python, "-m", "venv", "--system-site-packages", "--without-pip", folder)
    run(folder / "bin/python", "-m", "pip", "install", "--no-build-isolation", source, **variables)
    return folder / "bin"


def check_ranks(programs):
    code = "import rooftile; print([it.text for it in rooftile.rank(64, 512, 512, device='l40s')])"
    printed = json.loads(run(programs / "rooftile", "rank", "64x512x512", "-d", "l40s", "--json"))
    built = json.loads(run(ROOT / "build/native/rooftile", "rank", "64x512x512", "-d", "l40s", "--json"))
    assert printed == built
    assert run(programs / "python", "-c", code).strip() == str([it["text"] for it in built["configs"]])


def check_serves_the_page_and_stores(programs, data):
    command = [programs / "rooftile", "serve", "--port", "0", "--data", data]
    with subprocess.Popen(command, env=SYSTEM, stdout=subprocess.PIPE, text=True) as server:
        try:
            site = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            page = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(site).read()
            assert b"<title>Rooftile" in page
            link = run(programs / "rooftile", "upload", EXAMPLES / "my-card.json", "--to", site).strip()
            code = "import rooftile, sys; assert len(set(map(rooftile.Device, sys.argv[1:]))) == 1"
            run(programs / "python", "-c", code, link, EXAMPLES / "my-card.json")
            return Path(f"/proc/{server.pid}/maps").read_text()
        finally:
            server.terminate()


def has_kernels(folder):
    (program,) = folder.glob("**/_program/bin/rooftile")
    return (ROOT / "build/kernels/sm_90a.cubin").read_bytes() in program.read_bytes()


@pytest.fixture(scope="module")
def wheel():
    (only,) = DIST.glob("*.whl")
    return only


@pytest.mark.parametrize("release", ["3.10", "3.11", "3.12", "3.13"])
def test_one_wheel_serves_every_python(wheel, tmp_path, release):
    environments = {"3.12": "scripts/python.yml", "3.13": "tests/python/torch.yml"}
    programs = install(wheel, tmp_path, python_of(environments.get(release, f"scripts/python-{release}.yml")))
    assert release in run(programs / "python", "--version")
    check_ranks(programs)


def test_the_wheel_passes_the_tests_on_the_oldest_python(wheel, tmp_path):
    programs = install(wheel, tmp_path, python_of("scripts/python-3.10.yml"))
    run(programs / "python", "-m", "pytest", "-p", "no:cacheprovider", *ROOT.glob("tests/python/test_*.py"))


def test_the_wheel_carries_the_page_the_kernels_and_sqlite(wheel, tmp_path):
    programs = install(wheel, tmp_path / "venv")
    mapped = check_serves_the_page_and_stores(programs, tmp_path / "data")
    assert "_program/lib/rooftile/libsqlite3" in mapped and os.environ["ROOFTILE_ENV"] not in mapped
    assert has_kernels(tmp_path)


def test_the_wheel_needs_only_the_c_library_that_its_tag_names(wheel, tmp_path):
    zipfile.ZipFile(wheel).extractall(tmp_path)
    assert (tmp_path / "rooftile/py.typed").exists()
    assert not re.search("(?m)^Requires-Dist", next(tmp_path.glob("*.dist-info/METADATA")).read_text())
    binaries = [
        path for path in tmp_path.rglob("*") if path.is_file() and path.read_bytes()[:4] == b"\x7fELF"
    ]
    assert len(binaries) == 5
    for binary in binaries:
        described = run("readelf", "--wide", "--dynamic", "--version-info", binary)
        for needed in re.findall(r"Shared library: \[(.*)\]", described):
            assert re.fullmatch(r"(lib(c|m|dl|rt|pthread)|ld-linux.*)\.so\.\d", needed), binary
        assert not re.search(r"path: \[[^$]", described), binary
        newest = max(map(int, re.findall(r"GLIBC_2\.(\d+)", described)))
        assert newest <= int(re.search(r"manylinux_2_(\d+)", wheel.name)[1]) <= 34


def test_the_sdist_builds_with_the_systems_compiler_and_no_download(tmp_path):
    (sdist,) = DIST.glob("*.tar.gz")
    offline = "-DROOFTILE_CONDA=OFF -DFETCHCONTENT_FULLY_DISCONNECTED=ON"
    programs = install(
        sdist, tmp_path / "venv", **QUICKLY | {"CMAKE_ARGS": f"{QUICKLY['CMAKE_ARGS']} {offline}"}
    )
    check_ranks(programs)
    check_serves_the_page_and_stores(programs, tmp_path / "data")
    assert has_kernels(tmp_path)


def test_a_git_url_builds_with_the_systems_compiler(tmp_path):
    """It holds the working tree, committed or not. The libraries' headers come from conda-forge."""
    clone = tmp_path / "clone"
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", f"--git-dir={clone}/.git"]
    run("git", "init", clone)
    run(*git, f"--work-tree={ROOT}", "add", "--all", ROOT)
    run(*git, f"--work-tree={ROOT}", "commit", "--message", "The working tree")
    conda = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])))
    variables = os.environ.keys() & {
        "SSL_CERT_FILE",
        "CONDARC",
        "MAMBA_ROOT_PREFIX",
        "https_proxy",
        "HTTPS_PROXY",
    }
    programs = install(
        f"git+{clone.as_uri()}",
        tmp_path / "venv",
        **QUICKLY | {"CMAKE_ARGS": f"{QUICKLY['CMAKE_ARGS']} -DROOFTILE_CONDA={conda}"},
        **{name: os.environ[name] for name in variables},
    )
    check_ranks(programs)
