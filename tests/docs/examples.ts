// Runs a page's shell examples. docs/development.md says how they are marked.
import type { Tokens } from "marked";
import { inSandbox, USUAL_SITE } from "../support/sandbox.ts";
import { blocksOf, EXAMPLES, textOf } from "./pages.ts";

const MARK = /(^|\s)# (Needs |In the checkout)/;
const REST = "...";

// These install or build against Rooftile, and the tests of the packages run them.
export const TESTED_ELSEWHERE = ["docs/install.md", "docs/library.md"];

export interface Step {
  command: string;
  runs: boolean;
  shown?: string; // Its output, in a console block.
}

export function stepsOf({ lang, text }: Tokens.Code): Step[] {
  const parts = text.split(lang === "console" ? /\n(?=\$ |# (?:Needs|In the checkout))/ : /(?<!\\)\n/);
  let marked = false;
  return parts.map((part) => {
    const [line = "", ...output] = part.split(/(?<!\\)\n/);
    const command = line.replace(/^\$ /, "");
    const isComment = command.startsWith("#");
    marked ||= isComment && MARK.test(command);
    const runs = !marked && !isComment && !MARK.test(command) && command.trim() !== "";
    return { command, runs, shown: line.startsWith("$ ") ? output.join("\n") : undefined };
  });
}

// Where the page shows only the start of an output, this is as many paragraphs of it.
function cutLike(shown: string, output: string): string {
  if (!shown.endsWith(`\n${REST}`)) return output;
  const start = shown.slice(0, -REST.length);
  if (output.startsWith(start)) return shown;
  return `${output.split("\n\n", start.trim().split("\n\n").length).join("\n\n")}\n${REST}`;
}

// The page as it would be with the output that its commands give now. It throws if one of them fails.
export function withPresentOutput(page: string): Promise<string> {
  return inSandbox(EXAMPLES, async (sandbox) => {
    let site: string | undefined;
    const run = async (command: string): Promise<string> => {
      if (command.replaceAll(USUAL_SITE, "").includes("://"))
        throw new Error(`${page}: this names another host, so mark it with "# Needs ...":\n${command}`);
      if (command.includes(USUAL_SITE)) site ??= await sandbox.serve();
      const here = site ? command.replaceAll(USUAL_SITE, site) : command;
      const output = await sandbox.outputOf(`set -o pipefail; exec 2>&1; ${here}`);
      return (site ? output.replaceAll(site, USUAL_SITE) : output).replace(/ +$/gm, "").trimEnd();
    };

    let text = textOf(page);
    for (const { command, runs, shown } of blocksOf(page, "sh", "console").flatMap(stepsOf)) {
      const output = runs ? await run(command) : undefined;
      if (output === undefined || shown === undefined) continue;
      const entry = (lines: string): string => `\n$ ${[command, lines].filter(Boolean).join("\n")}\n`;
      if (!text.includes(entry(shown))) throw new Error(`${page}: a console block may not be indented.`);
      text = text.replace(entry(shown), () => entry(cutLike(shown, output)));
    }
    return text;
  });
}
