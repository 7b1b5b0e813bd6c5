// The manual against the product. docs/development.md says what is checked, and how examples are marked.
import { existsSync, globSync, readdirSync } from "node:fs";
import { basename, dirname, join, normalize } from "node:path";
import { expect, test } from "@playwright/test";
import type { Tokens } from "marked";
import { ROOT } from "../browser/site.ts";
import { type Command, readCommands } from "../support/help.ts";
import { inSandbox } from "../support/sandbox.ts";
import { commandsOf, wasmCore } from "../wasm/cores.ts";
import { stepsOf, TESTED_ELSEWHERE, withPresentOutput } from "./examples.ts";
import { generatorsIn, hasGeneratedBlocks, withPresentBlocks } from "./generated.ts";
import { anchorsOf, blocksOf, EXAMPLES, PAGES, spansOf, textOf, tokensOf } from "./pages.ts";

const REWRITE = "If the change is meant, `npm run docs` rewrites the page.";

const commandLinesOf = (page: string): string[] => [
  ...blocksOf(page, "sh", "console")
    .flatMap(stepsOf)
    .map(({ command }) => command.replace(/(^|\s)# .*/, "")),
  ...spansOf(page),
];

// What `rooftile` would not know in a line of shell. COMMAND and the like stand for any.
function unknownIn(line: string, commands: Command[]): string[] {
  const calls = line
    .replaceAll("\\\n", " ")
    .matchAll(/(?:^|(?<!--target[\w ]*)[ '(]|(?:bin|native)\/)rooftile +([a-z-][^|;&>]*)/g);
  return [...calls].flatMap(([, words = ""]) => {
    const command = commands.findLast(({ name }) => `${words} `.startsWith(name ? `${name} ` : "-"));
    if (!command) return [words];
    const known = command.options.flatMap(({ names }) => names);
    return (words.match(/(?<=^|\s)--?[a-z][\w-]*/g) ?? []).filter((option) => !known.includes(option));
  });
}

// The Python package's, from its source: options in quotes, and those of `rank` that it lists by name.
function benchCommand(): Command {
  const source = globSync("python/rooftile/bench/*.py", { cwd: ROOT }).map(textOf).join("\n");
  const own = [...source.matchAll(/"(--?[a-z][\w-]*)"/g)].map(([, name = ""]) => name);
  const ofRank = [...source.matchAll(/^RANK_(?:OPTIONS|SWITCHES) = (\(.*?\)|.*?$)/gms)]
    .flatMap(([, list = ""]) => list.match(/[a-z][\w-]*/g) ?? [])
    .map((name) => `--${name}`);
  return { name: "bench", summary: "", options: [{ names: [...own, ...ofRank], value: "", help: "" }] };
}

for (const page of PAGES) {
  const runs = blocksOf(page, "sh", "console")
    .flatMap(stepsOf)
    .some((step) => step.runs);
  if (!runs || TESTED_ELSEWHERE.includes(page)) continue;
  test(`the examples of ${page} run, and print what it shows`, async () => {
    expect(await withPresentOutput(page), REWRITE).toBe(textOf(page));
  });
}

for (const page of PAGES.filter((name) => hasGeneratedBlocks(textOf(name)))) {
  test(`the generated blocks of ${page} are what the program says`, async () => {
    expect(await withPresentBlocks(textOf(page)), REWRITE).toBe(textOf(page));
  });
}

test("every generator is used, and a block without its end is an error", async () => {
  const used = PAGES.flatMap((page) => generatorsIn(textOf(page))).map((name) => `${name}.ts`);
  expect(new Set(used)).toEqual(new Set(readdirSync(join(ROOT, "tests/docs/generators"))));
  const unclosed = "<!-- generated: commands -->\nProse\n<!-- generated: commands -->\n<!-- end -->";
  await expect(withPresentBlocks(unclosed)).rejects.toThrow("<!-- end -->");
});

test("every command and option that a page names exists, whether it is run or not", () => {
  const commands = [...readCommands(), benchCommand()];
  expect(unknownIn("sbatch --wrap 'rooftile bridge run x --shards 1/8' && rooftile ranks", commands)).toEqual(
    ["--shards", "ranks"],
  );
  const unknown = PAGES.flatMap((page) =>
    commandLinesOf(page).flatMap((line) => unknownIn(line, commands).map((word) => `${page}: ${word}`)),
  );
  expect(unknown).toEqual([]);
});

test("every file of the project that a page names exists", () => {
  // A name with a capital or a star, such as data/devices/ID.json, stands for many.
  const path =
    /(?<=^|\s)(?:cli|cmake|core|data|docs|native-probe|scripts|tests|wasm|web)\/[a-z\d_./-]*(?=$|\s)/g;
  const missing = PAGES.filter((page) => !TESTED_ELSEWHERE.includes(page)).flatMap((page) =>
    commandLinesOf(page)
      .flatMap((line) => line.match(path) ?? [])
      .filter((name) => !existsSync(join(ROOT, name)))
      .map((name) => `${page}: ${name}`),
  );
  expect(missing).toEqual([]);
});

test("every block says its language, so that none escapes being run", () => {
  const unclear = PAGES.flatMap((page) =>
    blocksOf(page, "", "bash", "shell")
      .filter(({ codeBlockStyle }) => codeBlockStyle !== "indented")
      .map(({ text }) => `${page}: ${text}`),
  );
  expect(unclear, "Use sh, console or text.").toEqual([]);
});

test("every link finds its file and its heading, and every page is linked", () => {
  const linked = new Set(["README.md"]);
  const broken: string[] = [];
  for (const page of PAGES) {
    for (const { href } of [
      ...tokensOf<Tokens.Link>(page, "link"),
      ...tokensOf<Tokens.Image>(page, "image"),
    ]) {
      if (URL.canParse(href)) continue;
      const [name, anchor] = href.split("#");
      const target = name ? normalize(join(dirname(page), name)) : page;
      if (name) linked.add(target);
      if (!existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor)))
        broken.push(`${page}: ${href}`);
    }
  }
  expect(broken).toEqual([]);
  expect(PAGES.filter((page) => !linked.has(page))).toEqual([]);
});

test("every JSON example parses, and the core takes the requests, profiles and networks", async () => {
  const core = await wasmCore();
  const asked = new Set<string>();
  for (const page of PAGES.filter((name) => !TESTED_ELSEWHERE.includes(name))) {
    for (const { text } of blocksOf(page, "json")) {
      const json = JSON.parse(text);
      const request =
        (json.command && json) ||
        (json.measurements && { command: "profile", device: json }) ||
        (json.layers && { command: "bands", network: json });
      if (!request) continue;
      expect(core.answer(request), `${page}: ${text}`).not.toHaveProperty("error");
      asked.add(request.command);
    }
  }
  expect([...asked]).toEqual(expect.arrayContaining(["rank", "profile", "bands"]));
});

test("the reference names every request", async () => {
  const rows =
    /^\| `command` \| Keys \|\n.*?\n\n/ms.exec(textOf("docs/json.md"))?.[0].split("\n").slice(2) ?? [];
  const named = rows.flatMap((row) => [...row.matchAll(/(?:^\||,) `(\w+)`/g)].map(([, name]) => name));
  expect(named.sort()).toEqual(commandsOf(await wasmCore()).sort());
});

test("the reference names every route, and the server has each that it names", () =>
  inSandbox(EXAMPLES, async (sandbox) => {
    const routes = [...textOf("docs/server.md").matchAll(/^\| `(GET|POST) \/(\S+)`/gm)];
    for (const [, path] of textOf("web/http/protocol.hpp").matchAll(/k\w+Path = "(.*)"/g))
      expect(routes.map((route) => route[2]?.replace("/ID", ""))).toContain(path);

    const site = await sandbox.serve();
    const { id } = JSON.parse(await sandbox.outputOf(`rooftile upload my-card.json --to ${site} --json`));
    for (const [, method, path = ""] of routes) {
      const body = method === "POST" ? sandbox.read("my-card.json") : undefined;
      const headers = { "Content-Type": "application/json" };
      expect((await fetch(site + path.replace("ID", id), { method, headers, body })).status, path).toBe(200);
    }
  }));

test("each skill has the front matter of an Agent Skill, and stands alone", () => {
  const skills = readdirSync(join(ROOT, "docs/skills")).map((name) => `docs/skills/${name}/SKILL.md`);
  expect(skills).not.toEqual([]);
  for (const page of skills) {
    const lines = /^---\n(.*?)\n---\n/s.exec(textOf(page))?.[1]?.split("\n") ?? [];
    // A colon or a comment's mark inside a plain YAML value would end it.
    for (const line of lines)
      expect(line).toMatch(/^(name|description|license|compatibility): \w(?!.*(: | #))/);
    const {
      name,
      description,
      compatibility = "",
    } = Object.fromEntries(lines.map((line) => line.split(": ")));
    expect(name).toBe(basename(dirname(page)));
    expect(name).toMatch(/^(?=.{1,64}$)[a-z\d]+(-[a-z\d]+)*$/);
    expect(description).toMatch(/^.{1,1024}$/);
    expect(compatibility.length).toBeLessThanOrEqual(500);
    // It is copied out of the repository.
    expect(tokensOf(page, "link")).toEqual([]);
  }
});
