// The reference of commands, from their help. An option that several describe alike stands once.
import { anchorOf } from "../../../web/page/manual-pages.ts";
import { type Command, type Option, readCommands } from "../../support/help.ts";
import { table } from "../generated.ts";

const FOR_MAINTAINERS = "fit";

const GUIDES: Record<string, string> = {
  workload: "steps.md",
  rank: "rank.md",
  diagnose: "diagnose.md",
  probe: "probe.md",
  devices: "devices.md",
  serve: "server.md",
  score: "files.md#score",
  evaluate: "calibrate.md",
  calibrate: "calibrate.md",
  upload: "probe.md",
  store: "server.md",
  bridge: "bridge.md",
  bands: "bands.md",
  schema: "json.md",
};

const rowOf = ({ names, value, help }: Option): string[] => [
  `\`${`${names.join(", ")} ${value}`.trim()}\``,
  help,
];
const keyOf = (option: Option): string => rowOf(option).join(" ");
const flagsOf = (options: Option[]): string =>
  `\`${options.map(({ names }) => names.find((flag) => flag.startsWith("--"))).join(" ")}\``;
const linkTo = ({ name }: Command): string => `[\`${name}\`](#${anchorOf(name)})`;

export default function commandsReference(): string {
  const all = readCommands();
  const isGroup = (name: string): boolean => all.some((other) => other.name.startsWith(`${name} `));
  const commands = all
    .filter(({ name }) => name && name !== FOR_MAINTAINERS && !isGroup(name))
    .map((command) => ({
      ...command,
      options: command.options.filter(({ names }) => !names.includes("--help")),
    }));
  const takes = (command: Command, option: Option): boolean =>
    command.options.map(keyOf).includes(keyOf(option));
  const isShared = (option: Option): boolean =>
    commands.filter((command) => takes(command, option)).length > 1;
  const sharedOf = (command: Command): Option[] => command.options.filter(isShared);

  const sections = commands.flatMap((command) => {
    const { name, summary, subject, options } = command;
    const guide = GUIDES[name.split(" ")[0] ?? ""];
    const own = options.filter((option) => !isShared(option)).map(rowOf);
    if (subject) own.unshift([`\`${subject.name}\``, subject.help]);
    return [
      `## ${name}`,
      `${summary}${guide ? ` ([guide](${guide}))` : ""}.`,
      own.length > 0 ? table(["Argument", "Meaning"], own) : "",
      sharedOf(command).length > 0 ? `[Shared options](#shared-options): ${flagsOf(sharedOf(command))}` : "",
    ];
  });
  const shared = new Map(commands.flatMap(sharedOf).map((option) => [keyOf(option), rowOf(option)]));
  return [
    commands.map(linkTo).join(", "),
    ...sections,
    "## Shared options",
    table(["Option", "Meaning"], [...shared.values()]),
  ]
    .filter(Boolean)
    .join("\n\n");
}
