// Rewrites what the manual quotes from the program: the generated blocks, and the output under each `$` command.
// `npm run docs -- docs/rank.md` does only the pages that it names.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../browser/site.ts";
import { TESTED_ELSEWHERE, withPresentOutput } from "./examples.ts";
import { withPresentBlocks } from "./generated.ts";
import { PAGES, textOf } from "./pages.ts";

const named = process.argv.slice(2);
for (const page of named.length > 0 ? named : PAGES) {
  const text = TESTED_ELSEWHERE.includes(page) ? textOf(page) : await withPresentOutput(page);
  writeFileSync(join(ROOT, page), await withPresentBlocks(text));
}
