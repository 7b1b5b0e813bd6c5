"""Rooftile::core in another project, with that project's compiler: installed, and fetched from a git URL."""

import json
import re
import shlex
import shutil
import unittest
from pathlib import Path

from installing import BUILD, TOOLS, code_blocks, ranking, run, scratch, tool
from serving import CARD, PROGRAM, ROOT

CMAKE = tool("cmake", 3, 25)
PACKAGES = ("cpp_expected", "eigen", "fast_float", "fmt", "nlohmann_json")


class Consumer(unittest.TestCase):
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = scratch(cls)
        shutil.copytree(ROOT / "tests/system/consumer", cls.folder / "source")
        shutil.copytree(ROOT / "examples/cpp", cls.folder / "source/example")

    def configure(self, *options: str) -> None:
        ninja = f"-DCMAKE_MAKE_PROGRAM={tool('ninja')}"
        compiler = f"-DCMAKE_CXX_COMPILER={tool('g++', 12)}"
        run(CMAKE, "-S", "source", "-B", "build", "-G", "Ninja", ninja, compiler, *options, cwd=self.folder)

    def fetch(self, *options: str) -> None:
        """From a repository of the working files, so that changes not yet committed are checked."""
        repository = self.folder / "repository"
        run("git", "init", "--quiet", "--initial-branch=main", repository)
        git = ("git", f"--git-dir={repository}/.git", f"--work-tree={ROOT}")
        run(*git, "add", "--all")
        run(*git, "-c", "user.name=check", "-c", "user.email=", "commit", "--no-gpg-sign", "--message=Check")
        self.configure(f"-DROOFTILE_URL={repository.as_uri()}", *options)

    def assert_answers_as_the_program_does(self) -> None:
        run(CMAKE, "--build", self.folder / "build")
        best = ranking("4096x4096x4096", "--device", "h100-sxm")["configs"][0]
        self.assertRegex(
            run(self.folder / "build/example/dispatch", env={}),
            rf"^{best['block_m']}x{best['block_n']}x{best['block_k']} .*: {int(best['predicted_us'])}\b",
        )

        host = self.folder / "build/host"
        wanted = ranking("300x5120x1536", "--dtype", "fp16", "--device", "h100-sxm", "--top", "20")["configs"]
        for device in ("h100-sxm", "NVIDIA H100 80GB HBM3", CARD):
            version, order, time, answer, export = run(host, device, env={}).split("\n", 4)
            self.assertEqual(version, run(PROGRAM, "--version"))
            self.assertEqual(
                order.split(), ["{block_m}x{block_n}x{block_k}/{stages}".format(**row) for row in wanted]
            )
            self.assertAlmostEqual(float(time), wanted[0]["predicted_us"], places=3)
            self.assertEqual(json.loads(answer)["report"]["configs"], wanted[:10])
            self.assertEqual(export.count("triton.Config("), 20)
        self.assertRegex(run(host, "h100-sxn", env={}), "^device: .*h100-sxm")


class Installed(Consumer):
    def test_it_links_with_nothing_else_installed(self) -> None:
        run(CMAKE, "--install", BUILD, "--prefix", self.folder / "first", "--component", "library")
        self.configure(f"-DCMAKE_PREFIX_PATH={(self.folder / 'first').rename(self.folder / 'moved')}")
        self.assert_answers_as_the_program_does()

    def test_the_manual_shows_the_example(self) -> None:
        self.assertIn((ROOT / "examples/cpp/dispatch.cpp").read_text(), code_blocks("docs/library.md", "cpp"))


class Subproject(Consumer):
    def test_it_adds_only_the_core_and_keeps_its_flags_to_itself(self) -> None:
        self.fetch(*(f"-DFETCHCONTENT_SOURCE_DIR_ROOFTILE_{name.upper()}={TOOLS}" for name in PACKAGES))
        units = json.loads((self.folder / "build/compile_commands.json").read_text())
        ours = [unit for unit in units if "/_deps/rooftile-" in unit["file"]]
        self.assertGreater(len(ours), 10)
        for unit in units:
            flags = shlex.split(unit["command"])
            if unit in ours:
                self.assertNotRegex(unit["file"], "/(native-probe|web|tests)/")
                places = [
                    flags.index(flag) for flag in ("-ffast-math", "-fno-fast-math", "-ffp-contract=off")
                ]
                self.assertEqual(places, sorted(places))
            else:
                self.assertNotRegex(
                    unit["command"], "-ffp-contract|-fvisibility|-DFMT|-DROOFTILE|rooftile-src"
                )

        cache = (self.folder / "build/CMakeCache.txt").read_text()
        self.assertEqual(
            re.findall("Catch2|NETWORK_|ZLIB|CPACK_BINARY|CCACHE|BUILD_TYPE:STRING=.", cache), []
        )
        run(CMAKE, "--build", self.folder / "build", "--", "-n")
        run(CMAKE, "--install", self.folder / "build", "--prefix", self.folder / "prefix")
        self.assertFalse((self.folder / "prefix").exists())


class WholeSubproject(Consumer):
    def test_it_gets_its_libraries_from_conda_forge_and_builds(self) -> None:
        # The first declaration wins, so a failure of conda cannot pass as a download.
        guard = self.folder / "no-downloads.cmake"
        lines = (f"FetchContent_Declare(rooftile_{name} URL {self.folder}/absent.tar)\n" for name in PACKAGES)
        guard.write_text("include(FetchContent)\n" + "".join(lines))
        self.fetch(f"-DCMAKE_PROJECT_consumer_INCLUDE={guard}")
        self.assert_answers_as_the_program_does()


if __name__ == "__main__":
    unittest.main()
