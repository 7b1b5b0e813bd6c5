// Every command and option, as `--help` prints them.
import { runNative } from "../wasm/cores.ts";

export interface Option {
  names: string[]; // ["-o", "--output"]
  value: string; // Empty for a switch.
  help: string;
}

export interface Command {
  name: string; // "rank" or "bridge run"; empty for the program itself.
  summary: string;
  subject?: { name: string; help: string };
  options: Option[];
}

const HELP_COLUMN = 36;
const HIDDEN_COMMANDS = ["fit", "schema"]; // For maintainers.

// A term that is too long for its column has a line to itself, which ends in a space.
function entriesOf(section: string): [term: string, help: string][] {
  const entries: [string, string][] = [];
  for (const line of section.split("\n").slice(1)) {
    const column = line.endsWith(" ") ? line.length : HELP_COLUMN;
    const [term, help] = [line.slice(0, column).trim(), line.slice(column).trim()];
    const last = entries.at(-1);
    if (term) entries.push([term, help]);
    else if (last) last[1] = `${last[1]} ${help}`.trim();
  }
  return entries;
}

function optionOf([term, help]: [string, string]): Option {
  const [, names = "", value = ""] = /^((?:-[\w-]+,?\s*)+)(.*)$/.exec(term) ?? [];
  if (!names || !help) throw new Error(`--help has a line that is no option with its help: ${term} ${help}`);
  return { names: names.trim().split(/,\s*/), value, help };
}

// The named command, and then all those under it.
export function readCommands(name = ""): Command[] {
  const { status, stdout, stderr } = runNative([...name.split(" ").filter(Boolean), "--help"]);
  if (status !== 0) throw new Error(stderr);
  const [summary = "", usage = "", ...rest] = stdout.split(/\n{2,}/);
  const footer = rest.findIndex((section) => /^(Examples|Start with):/.test(section));
  const sections = rest.slice(0, footer < 0 ? undefined : footer);
  const under = (title: RegExp) => sections.filter((section) => title.test(section)).flatMap(entriesOf);
  const [subject] = under(/^POSITIONALS:/);
  const command = {
    name,
    summary: summary.replace(/\s+/g, " "),
    subject: subject && { name: usage.replace(/^.*\[OPTIONS\]/, "").trim(), help: subject[1] },
    options: under(/^(?!POSITIONALS:|Commands:)/).map(optionOf),
  };
  const words = [...under(/^Commands:/).map(([word]) => word), ...(name ? [] : HIDDEN_COMMANDS)];
  return [command, ...words.flatMap((word) => readCommands(`${name} ${word}`.trim()))];
}
