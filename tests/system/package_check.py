"""The tarball of `npm pack`, installed in an empty project: in Node, under tsc, and bundled for a browser."""

import json
import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from installing import OUTSIDE, TOOLS, code_blocks, ranking, run, scratch, tool
from serving import ROOT

NODE, NPM = tool("node", 20), tool("npm")
# A project's own compiler and bundler may be any, so ours stand in for them.
PROGRAMS = ROOT / "node_modules/.bin"
WITH_OUR_NODE = OUTSIDE | {"PATH": f"{TOOLS}/bin:{OUTSIDE['PATH']}"}
PATH = OUTSIDE | {"PATH": f"{Path(NODE).parent}:{OUTSIDE['PATH']}"}
SERVERS = ["bundle", "development"] if "--full" in sys.argv else ["bundle"]

TYPED = """
import { load, type RankedConfig, RooftileError } from "@rooftile/wasm";
const rooftile = await load();
export const best: RankedConfig = rooftile.rank({ shape: "8x8x8", family: "triton" }).configs[0];
export const ids: string[] = rooftile.ask({ command: "devices" }).devices.map((device) => device.id);
export const field = (error: unknown): string => (error instanceof RooftileError ? error.field : "");
// @ts-expect-error: no such command.
rooftile.ask({ command: "rnak" });
// @ts-expect-error: no such setting.
rooftile.rank({ devcie: "h200" });
// @ts-expect-error: a library's tile is not known.
rooftile.rank({ family: "library" }).configs[0].block_m.toFixed();
"""

ASKING = """
import { readFileSync } from "node:fs";
import { load, RooftileError } from "@rooftile/wasm";
const bytes = readFileSync(new URL(import.meta.resolve("@rooftile/wasm/rooftile.wasm")));
const rooftile = await load(new WebAssembly.Module(bytes));
const chunks = () => [Buffer.from("m,n,k\\n64,64,"), Buffer.from("64\\n8,8,8\\n")];
let refusal;
try {
  rooftile.rank({ shape: "8x8x8", device: "h100-sxn" });
} catch (error) {
  refusal = [error instanceof RooftileError, error.code, error.field];
}
const { configs } = rooftile.rank({ shape: "300x5120x1536", device: "mi300x" });
const { rows_read } = rooftile.ask({ command: "workload", device: "h200" }, [{ name: "shapes.csv", chunks }]);
console.log(JSON.stringify({ configs, refusal, rows_read }));
"""


class Package(unittest.TestCase):
    project: Path
    answer: str

    @classmethod
    def setUpClass(cls) -> None:
        cls.project = scratch(cls)
        tarball = run(NPM, "pack", "--silent", "--pack-destination", cls.project, cwd=ROOT / "wasm", env=PATH)
        (cls.project / "package.json").write_text('{"type": "module"}')
        run(NPM, "install", "--offline", "--no-audit", f"./{tarball}", cwd=cls.project, env=PATH)
        cls.answer = ranking("4096x4096x4096", "--device", "h100-sxm")["answer"]

    def test_it_holds_the_build_and_the_licences_and_no_sources(self) -> None:
        names = {path.name for path in (self.project / "node_modules/@rooftile/wasm").iterdir()}
        self.assertEqual(names, {"LICENSE", "NOTICE", "README.md", "dist", "package.json"})

    def test_the_example_ranks_in_node(self) -> None:
        example = Path(shutil.copy(ROOT / "examples/node/rank.mjs", self.project))
        lines = run(NODE, example, cwd=Path("/"), env={}).splitlines()
        self.assertEqual((lines[0], len(lines)), (self.answer, 4))
        self.assertIn(example.read_text(), code_blocks("docs/library.md", "js"))

    def test_it_answers_as_the_program_does(self) -> None:
        said = json.loads(run(NODE, "--input-type=module", "--eval", ASKING, cwd=self.project))
        self.assertEqual(said["configs"], ranking("300x5120x1536", "--device", "mi300x")["configs"])
        self.assertEqual(said["refusal"], [True, "unknown_device", "device"])
        self.assertEqual(said["rows_read"], 2)

    def test_its_types_hold_with_neither_the_browsers_nor_nodes(self) -> None:
        (self.project / "typed.ts").write_text(TYPED)
        strict = ("--strict", "--noEmit", "--lib", "es2022", "--target", "es2022", "typed.ts")
        for module in ("nodenext", "preserve"):
            run(PROGRAMS / "tsc", *strict, "--module", module, cwd=self.project, env=WITH_OUR_NODE)

    def test_the_example_ranks_in_chromium(self) -> None:
        page = shutil.copytree(ROOT / "examples/browser", self.project / "page")
        said = run(TOOLS / "bin/node", ROOT / "tests/system/open_bundle.ts", page, *SERVERS, env=os.environ)
        self.assertEqual(said.splitlines(), [self.answer] * len(SERVERS))

    def test_packing_the_workspace_says_what_to_run(self) -> None:
        done = subprocess.run([NPM, "pack", "--dry-run"], cwd=ROOT, env=PATH, capture_output=True, text=True)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("npm pack --workspace wasm", done.stderr)


if __name__ == "__main__":
    unittest.main(argv=[word for word in sys.argv if word != "--full"])
