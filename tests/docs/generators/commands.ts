// Writes the reference of commands from their help.

import { anchorOf } from "../../../web/page/manual-pages.ts";
import { type Command, type Option, readCommands } from "../../support/help.ts";

// An option that this many commands describe alike is described once.
const SHARED_FROM = 3;

const GUIDES: Record<string, string> = {
  rank: "rank.md",
  diagnose: "diagnose.md",
  workload: "workload.md",
  bridge: "bridge.md",
  devices: "devices.md",
  probe: "probe.md",
  bound: "measured-peaks.md#bounds",
  bands: "bands.md",
  score: "command-line.md#score",
  evaluate: "calibrate.md",
  calibrate: "calibrate.md",
  fit: "accuracy.md#refitting",
  schema: "json.md#reports",
  upload: "sharing.md#uploading",
  serve: "server.md",
  store: "server.md#the-store",
};

const row = (...cells: string[]): string =>
  `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
const table = (heads: string[], rows: string[]): string =>
  [row(...heads), `|${"---|".repeat(heads.length)}`, ...rows].join("\n");

const rowOf = ({ names, value, help }: Option): string =>
  row(`\`${`${names.join(", ")} ${value}`.trim()}\``, help);

function sectionOf({ name, summary, subject, options }: Command, shared: Set<string>): string[] {
  const guide = GUIDES[name.split(" ")[0] ?? ""];
  const own = options.map(rowOf).filter((line) => !shared.has(line));
  if (subject) own.unshift(row(`\`${subject.name}\``, subject.help));
  const others = options
    .filter((option) => shared.has(rowOf(option)) && !option.names.includes("--help"))
    .map(({ names }) => names.findLast((flag) => flag.startsWith("--")));
  return [
    `## ${name}`,
    `${summary}.${guide ? ` [More](${guide}).` : ""}`,
    own.length > 0 ? table(["Argument", "Meaning"], own) : "",
    others.length > 0 ? `[Shared options](#shared-options): \`${others.join(" ")}\`` : "",
  ];
}

export default function commands(): string {
  const all = readCommands();
  const rows = all.flatMap(({ options }) => options.map(rowOf));
  const shared = new Set(rows.filter((line) => rows.filter((other) => other === line).length >= SHARED_FROM));
  const leaves = all.filter(({ name }) => name && !all.some((other) => other.name.startsWith(`${name} `)));
  const paragraphs = [
    leaves.map(({ name }) => `[\`${name}\`](#${anchorOf(name)})`).join(", "),
    ...leaves.flatMap((command) => sectionOf(command, shared)),
    "## Shared options",
    table(["Option", "Meaning"], [...shared]),
  ];
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}
