// Programs that were written for each release, built on the present libraries.
import { dirname, join } from "node:path";
import { test } from "@playwright/test";
import { ROOT } from "../browser/site.ts";
import { inSandbox } from "../support/sandbox.ts";
import { NATIVE } from "../wasm/cores.ts";
import { RELEASED, VERSIONS } from "./release.ts";

const BUILD = dirname(NATIVE);
const STRICT = "--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --types node";

// Each program asserts for itself, and `outputOf` throws what it or its compiler said.
for (const version of VERSIONS) {
  const callers = join(RELEASED, version, "callers");

  test(`${version}: a C++ caller compiles and runs`, () =>
    inSandbox(callers, async (sandbox) => {
      await sandbox.outputOf(`'${process.env.CXX ?? "c++"}' -std=c++20 -isystem '${ROOT}/core/include' \\
        -isystem '${BUILD}/include' caller.cc \\
        '${BUILD}/librooftile.a' -static-libstdc++ -o caller && ./caller`);
    }));

  test(`${version}: a TypeScript caller checks and runs`, () =>
    inSandbox(callers, async (sandbox) => {
      await sandbox.outputOf(`ln -s '${ROOT}/node_modules' . &&
        node_modules/.bin/tsc ${STRICT} caller.mts && node caller.mts`);
    }));
}
