// Adds this version's folder. scripts/freeze runs it, with the folder of the stand-in HIP library.
import { cpSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { writeLink } from "../../web/page/src/state/link.ts";
import { BLANK, KEYS, VIEW_IDS } from "../../web/page/src/state/state.ts";
import { EXAMPLES } from "../docs/pages.ts";
import { readCommands } from "../support/help.ts";
import { inSandbox, type Sandbox } from "../support/sandbox.ts";
import { commandsOf, runNative, wasmCore } from "../wasm/cores.ts";
import { COMMANDS, EXCHANGES, LINKS, REQUESTS } from "./cases.ts";
import { askCommand, askCore, askServer, RELEASED, type Records, withFiles } from "./release.ts";
import { invented, writeFiles } from "./write-files.ts";

type Recording = { [Kind in keyof Records]: Records[Kind][] };

function requireCases(what: string, all: readonly string[], covered: readonly unknown[]): void {
  const missing = all.filter((name) => !covered.includes(name));
  if (missing.length > 0) throw new Error(`tests/released/cases.ts lacks the ${what} ${missing.join(", ")}.`);
}

async function inTurn<Ask>(asks: readonly Ask[], answer: (ask: Ask) => unknown) {
  const records = [];
  for (const ask of asks) records.push({ ask, got: await answer(ask) });
  return records;
}

// The probe's answers describe this machine.
async function askOfNoMachine(line: string, sandbox: Sandbox, site: string): Promise<unknown> {
  const got = (await askCommand(line, sandbox, site)) as {
    output: { measurements?: []; devices?: object[] };
  };
  if (!line.startsWith("rooftile probe ")) return got;
  if (got.output.measurements) got.output = JSON.parse(invented(JSON.stringify(got.output)));
  for (const device of got.output.devices ?? [])
    Object.assign(device, { name: "Invented CPU", arch: "x86_64", driver: "None" });
  return got;
}

async function record(sandbox: Sandbox, profiles: Records["profiles"][]): Promise<Recording> {
  const core = await wasmCore();
  const commands = readCommands();
  const withJson = commands.filter(({ options }) => options.some(({ names }) => names.includes("--json")));
  const isAsked = (name: string) => COMMANDS.some((line) => line.startsWith(`rooftile ${name} `));
  requireCases(
    "commands",
    withJson.map(({ name }) => name).filter((name) => !isAsked(name)),
    [],
  );
  requireCases(
    "requests",
    commandsOf(core),
    REQUESTS.map(({ command }) => command),
  );
  requireCases(
    "views",
    VIEW_IDS,
    LINKS.map(({ state }) => state.view),
  );
  requireCases(
    "keys of links",
    KEYS,
    LINKS.flatMap(({ state }) => Object.keys(state)),
  );

  const idOf = (file: string) => profiles.find((profile) => profile.file === file)?.id;
  const digest = JSON.parse(sandbox.read("digest.json"));
  const links = LINKS.map(({ state, shows, short }) => {
    const { profile, ...rest } = state;
    const linked = withFiles(short ? rest : state, sandbox);
    const place = short ? `p/${idOf(`${profile}`.slice(1))}` : "";
    return { link: place + writeLink({ ...BLANK, ...linked }), state: short ? rest : state, shows };
  });

  const site = await sandbox.serve("--data", "store");
  const exchanges = EXCHANGES.map((ask) => ({ ...ask, path: ask.path.replace("ID", `${idOf("cpu.json")}`) }));
  return {
    commands: await inTurn(COMMANDS, (line) => askOfNoMachine(line, sandbox, site)),
    requests: await inTurn([...REQUESTS, { command: "diagnose", digest, top: 1 }], (request) =>
      askCore(request, sandbox, core),
    ),
    routes: await inTurn(exchanges, (ask) => askServer(ask, sandbox, site)),
    links,
    profiles,
    options: commands.map(({ name, options }) => ({
      command: name,
      switches: options.flatMap(({ names, value }) => (value ? [] : names)),
      valued: options.flatMap(({ names, value }) => (value ? names : [])),
    })),
  };
}

const version = /\d+\.\d+\.\d+/.exec(runNative(["--version"]).stdout)?.[0] ?? "";
const folder = join(RELEASED, version);
if (existsSync(folder)) {
  console.error(`tests/released/${version} exists, and is never rewritten. Raise the version first.`);
  process.exit(2);
}

// A run that fails leaves nothing that passes for a release.
const draft = `${folder}.draft`;
try {
  mkdirSync(draft);
  const profiles = await inSandbox(EXAMPLES, async (sandbox) => {
    const written = await writeFiles(sandbox, resolve(process.argv[2] ?? ""));
    cpSync(sandbox.folder, join(draft, "files"), { recursive: true });
    return written;
  });
  const recording = await inSandbox(join(draft, "files"), (sandbox) => record(sandbox, profiles));
  for (const [kind, records] of Object.entries(recording))
    writeFileSync(join(draft, `${kind}.jsonl`), records.map((one) => `${JSON.stringify(one)}\n`).join(""));
  cpSync(join(RELEASED, "callers"), join(draft, "callers"), { recursive: true });
  renameSync(draft, folder);
  console.log(`Wrote tests/released/${version}.`);
} finally {
  rmSync(draft, { recursive: true, force: true });
}
