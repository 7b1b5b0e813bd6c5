// Rewrites what the manual quotes from the program: docs/commands.md, and the output under each `$` command.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../browser/site.ts";
import { readCommands } from "../support/help.ts";
import { COMMANDS_PAGE, commandsPage } from "./commands-page.ts";
import { TESTED_ELSEWHERE, withPresentOutput } from "./examples.ts";
import { PAGES } from "./pages.ts";

writeFileSync(join(ROOT, COMMANDS_PAGE), commandsPage(readCommands()));
for (const page of PAGES) {
  if (!TESTED_ELSEWHERE.includes(page)) writeFileSync(join(ROOT, page), await withPresentOutput(page));
}
