// The published schema against the core's reader, as `rooftile serve` applies it. No browser is needed.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { Ajv2020 } from "ajv/dist/2020.js";
import { ROOT } from "./site.ts";

type Path = (string | number)[];
type Tree = Record<string | number, unknown>;

const read = (path: string): Tree => JSON.parse(readFileSync(join(ROOT, path), "utf8"));
const SCHEMA = read("web/page/public/profile.schema.json");
const conforms = new Ajv2020({ strictTypes: false }).compile(SCHEMA);

// It has every field that the reader knows.
const FULL: Tree = read("tests/commands/fixtures/profile-v1.json");
FULL.probe = { backend: "cuda", driver: "CUDA 12.4", version: 1, quick: true, notes: ["A note."] };
const [memory] = FULL.measurements as Tree[];
Object.assign(memory ?? {}, { space: "shared", launch_shape: "8 blocks", samples: 5, spread: 0.01 });
(FULL.measurements as Tree[]).push({
  ...{ kind: "matrix", status: "implausible", value: 1e20, reason: "Too fast." },
  ...{ dtype: "fp16", acc_dtype: "fp32", instruction: "mma", lower_bound: true },
});

function* places(value: unknown, path: Path = []): Generator<[Path, unknown]> {
  yield [path, value];
  if (typeof value !== "object" || value === null) return;
  for (const [key, inner] of Object.entries(value)) yield* places(inner, [...path, key]);
}

// `undefined` removes the field.
function changed(path: Path, value: unknown): unknown {
  const holder: Tree = { root: structuredClone(FULL) };
  const keys = ["root", ...path];
  const last = keys.pop() ?? "";
  keys.reduce<Tree>((tree, key) => tree[key] as Tree, holder)[last] = value;
  return JSON.parse(JSON.stringify(holder.root ?? null));
}

let server: ChildProcess;
let site: string;
let data: string;

test.beforeAll(async () => {
  data = mkdtempSync(join(tmpdir(), "rooftile-schema-"));
  const child = spawn(
    join(ROOT, "build/native/rooftile"),
    ["serve", "--port", "0", "--data", data, "--uploads-per-minute", "0"],
    {
      env: { ...process.env, ROOFTILE_TOKEN: "" },
      stdio: ["ignore", "pipe", "ignore"],
    },
  );
  server = child;
  site = /http:\S+/.exec(`${await once(child.stdout, "data")}`)?.[0] ?? "";
});

test.afterAll(async () => {
  server.kill();
  await once(server, "exit");
  rmSync(data, { recursive: true });
});

// Empty if the profile was accepted.
async function complaint(profile: unknown): Promise<string> {
  const response = await fetch(`${site}api/v1/profiles`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(profile),
  });
  const { error } = (await response.json()) as { error?: { message: string } };
  if (error && response.status !== 400) throw new Error(error.message);
  return error?.message ?? "";
}

async function disagreements(changes: [Path, unknown][]): Promise<string[]> {
  const found: string[] = [];
  for (const [path, value] of changes) {
    const profile = changed(path, value);
    const said = await complaint(profile);
    if (conforms(profile) !== (said === ""))
      found.push(`${path.join(".")} = ${JSON.stringify(value)}: ${said}`);
  }
  return found;
}

test("the catalogue and a full profile conform", async () => {
  const catalogue = readdirSync(join(ROOT, "data/devices")).map((name) => read(`data/devices/${name}`));
  for (const profile of [FULL, ...catalogue]) {
    expect(conforms(profile), JSON.stringify(conforms.errors)).toBe(true);
    expect(await complaint(profile)).toBe("");
  }
});

test("both judge every field alike, whatever it holds @slow", async () => {
  const numbers = [-1, 0, 0.5, 1, 2, 2 ** 53, 2 ** 54];
  const texts = ["", "text", "a\nb", "a\u007f", "x".repeat(200), "x".repeat(201)];
  const values = [undefined, null, true, [], ["text"], [1], {}, ...numbers, ...texts];
  const changes = [...places(FULL)].flatMap(([path]) =>
    values.map((value): [Path, unknown] => [path, value]),
  );
  expect(changes.length).toBeGreaterThan(1000);
  expect(await disagreements(changes)).toEqual([]);
});

test("both allow a field in the same places @slow", async () => {
  const all = [...places(FULL)];
  const fields = new Map(all.map(([path, value]) => [`${path.at(-1)}`, value]));
  const changes = all
    .filter(([, value]) => typeof value === "object" && !Array.isArray(value))
    .flatMap(([path]) =>
      [...fields].flatMap(([key, value]): [Path, unknown][] => [
        [[...path, key], value],
        [[...path, key], null],
      ]),
    );
  expect(await disagreements(changes)).toEqual([]);
});

test("both know the same words and figures @slow", async () => {
  const words = [...places(SCHEMA)].flatMap(([path, value]) =>
    path.at(-1) === "enum" ? (value as unknown[]) : [],
  );
  const changes: [Path, unknown][] = [];
  for (const [path] of places(FULL)) {
    // The reader lists its own choices, so one that the schema lacks is tried too.
    const [, choices] = /^Unknown .* Use (.*)\.$/.exec(await complaint(changed(path, "nonsense"))) ?? [];
    if (!choices) continue;
    for (const word of new Set([...choices.split(/, | or /), ...words])) changes.push([path, word]);
  }
  expect(changes.length).toBeGreaterThan(500);
  const header = readFileSync(join(ROOT, "core/include/rooftile/device/profile.hpp"), "utf8");
  const figures = /enum_names\(FigureId[^;]*/.exec(header)?.[0].match(/(?<=")\w+(?=")/g) ?? [];
  expect(figures).toContain("sms");
  for (const name of new Set([...figures, ...words]))
    changes.push([["device", "figures", `${name}`], { absent: "unknown", reason: "" }]);
  expect(await disagreements(changes)).toEqual([]);
});

test("they differ where the schema says that they do", async () => {
  const spelling = changed(["probe", "backend"], "CUDA");
  const bytes = changed(["device", "name"], "µ".repeat(101));
  expect([conforms(spelling), await complaint(spelling)]).toEqual([false, ""]);
  expect([conforms(bytes), await complaint(bytes)]).toEqual([true, expect.stringContaining("200 bytes")]);
});
