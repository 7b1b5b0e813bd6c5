// What a release's folder holds, and how each of its cases is put to the program. Recording and testing both
// ask through here, so they cannot differ.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Core } from "@rooftile/wasm";
import type { State } from "../../web/page/src/state/state.ts";
import { type Sandbox, USUAL_SITE } from "../support/sandbox.ts";

export const RELEASED = import.meta.dirname;

export const VERSIONS = readdirSync(RELEASED).filter((name) => /^\d+\.\d+\.\d+$/.test(name));

export type Request = { command: string; streams?: string[] } & Record<string, unknown>;

export interface Exchange {
  method: string;
  path: string;
  type?: string;
  file?: string; // The body.
}

export interface Link {
  link: string; // After the site's address.
  state: Partial<State>; // Without a short link's profile.
  shows?: string; // Something of its answer. Without its files, a view has none.
}

// Each is the file KEY.jsonl, with one to a line. Beside them, files/ has what the release wrote and read, and
// callers/ has programs that use its libraries.
export interface Records {
  commands: { ask: string; got: unknown };
  requests: { ask: Request; got: unknown };
  routes: { ask: Exchange; got: unknown };
  links: Link;
  profiles: { file: string; id: string; stored: boolean };
  options: { command: string; switches: string[]; valued: string[] };
}

export const filesOf = (version: string): string => join(RELEASED, version, "files");

export function recordsOf<Kind extends keyof Records>(version: string, kind: Kind): Records[Kind][] {
  const lines = readFileSync(join(RELEASED, version, `${kind}.jsonl`), "utf8").trimEnd();
  return lines.split("\n").map((line) => JSON.parse(line));
}

// A value of "@NAME" becomes that file's text.
export const withFiles = <T>(value: T, sandbox: Sandbox): T =>
  JSON.parse(JSON.stringify(value), (_, part) => (/^@./.test(part) ? sandbox.read(part.slice(1)) : part));

// Its rows are objects, so that they compare as JSON does.
function tableOf(csv: string): object {
  const rows: string[][] = [[]];
  for (const [, cell = "", end] of csv.trimEnd().matchAll(/("(?:[^"]|"")*"|[^,\r\n]*)(,|\r?\n|$)/g)) {
    rows.at(-1)?.push(cell.replace(/^"|"$/g, "").replaceAll('""', '"'));
    if (end === "") break;
    if (end !== ",") rows.push([]);
  }
  const [columns = [], ...body] = rows;
  const typed = (cell = "") => (cell === "" ? null : Number.isFinite(Number(cell)) ? Number(cell) : cell);
  return {
    table: body.map((cells) => Object.fromEntries(columns.map((name, at) => [name, typed(cells[at])]))),
  };
}

export async function askCommand(line: string, sandbox: Sandbox, site: string): Promise<unknown> {
  const { status, stdout } = await sandbox.run(line.replaceAll(USUAL_SITE, site));
  const text = stdout.replaceAll(site, USUAL_SITE);
  return { exit: status, ...(text && { output: /^[{[]/.test(text) ? JSON.parse(text) : tableOf(text) }) };
}

export function askCore({ streams = [], ...request }: Request, sandbox: Sandbox, core: Core): unknown {
  const files = streams.map((name) => ({ name, chunks: () => [Buffer.from(sandbox.read(name))] }));
  return JSON.parse(core.answerJson(JSON.stringify(withFiles(request, sandbox)), files));
}

const HEADERS = ["access-control-allow-origin", "allow", "cache-control", "location"];

export async function askServer(ask: Exchange, sandbox: Sandbox, site: string): Promise<unknown> {
  const response = await fetch(site + ask.path, {
    method: ask.method,
    redirect: "manual",
    ...(ask.file && { headers: { "Content-Type": `${ask.type}` }, body: sandbox.read(ask.file) }),
  });
  const text = (await response.text()).replaceAll(site, USUAL_SITE);
  const headers = Object.fromEntries([...response.headers].filter(([name]) => HEADERS.includes(name)));
  return { status: response.status, headers, ...(ask.path.startsWith("api/") && { body: JSON.parse(text) }) };
}
