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

function helpOf(name: string): string[] {
  const { status, stdout, stderr } = runNative([...name.split(" ").filter(Boolean), "--help"]);
  if (status !== 0) throw new Error(stderr);
  return stdout.split(/\n{2,}/);
}

// The named command, and then all those under it.
function readCommand(name: string): Command[] {
  const [summary = "", usage = "", ...rest] = helpOf(name);
  const footer = rest.findIndex((section) => section.startsWith("Examples:"));
  const sections = rest.slice(0, footer < 0 ? undefined : footer);
  const under = (title: RegExp) => sections.filter((section) => title.test(section)).flatMap(entriesOf);
  const [subject] = under(/^POSITIONALS:/);
  const command = {
    name,
    summary: summary.replace(/\s+/g, " "),
    subject: subject && { name: usage.replace(/^.*\[OPTIONS\]/, "").trim(), help: subject[1] },
    options: under(/^(?!POSITIONALS:|Commands:)/).map(optionOf),
  };
  return [command, ...under(/^Commands:/).flatMap(([word]) => readCommand(`${name} ${word}`))];
}

// The program itself, and then every command.
export function readCommands(): Command[] {
  const [summary = "", ...sections] = helpOf("");
  const under = (title: RegExp): [string, string][] =>
    sections
      .filter((section) => title.test(section))
      .flatMap((section) => [...section.matchAll(/^ {2}(\S.*?) {2,}(.*)$/gm)])
      .map(([, term = "", help = ""]) => [term, help]);
  const names = [...under(/^(More c|C)ommands:/).map(([name]) => name), ...HIDDEN_COMMANDS];
  return [{ name: "", summary, options: under(/^Options:/).map(optionOf) }, ...names.flatMap(readCommand)];
}
