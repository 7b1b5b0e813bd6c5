// The core's sentences name options, and the page's name controls.
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Command, Request } from "@rooftile/wasm";
import { CONTROLS } from "../../web/page/src/engine/controls.ts";
import { inPageWords, sentenceInPageWords } from "../../web/page/src/engine/wording.ts";
import { readCommands } from "../support/help.ts";
import { wasmCore } from "../wasm/cores.ts";
import { drop, expect, field, region, test, unfold } from "./fixtures.ts";
import { ROOT } from "./site.ts";

const sources = (pattern: string): [path: string, text: string][] =>
  globSync(pattern, { cwd: ROOT }).map((path) => [path, readFileSync(join(ROOT, path), "utf8")]);

// Adjacent literals are joined, as the compiler joins them.
function literalsOf(source: string): string[] {
  const tokens = source.match(/\/\/.*|'(?:[^'\\]|\\.)'|(?:"(?:[^"\\\n]|\\.)*"\s*)+/g) ?? [];
  return tokens
    .filter((token) => token.startsWith('"'))
    .map((token) => token.trim().slice(1, -1).replace(/"\s+"/g, ""));
}

// Which request meets a sentence of these folders. Any may meet the others'.
const ASKERS: [RegExp, Command][] = [
  [/bridge/, "bridge"],
  [/diagnos|profilers/, "diagnose"],
  [/workload/, "workload"],
  [/band/, "bands"],
  [/gemm|query/, "rank"],
];

test("no sentence of the core is left with an option, or with a command that the page has a view for", () => {
  const commands = readCommands();
  const options = new Set(commands.flatMap((command) => command.options.flatMap(({ names }) => names)));
  const isProse = (text: string): boolean => /(^| )(the|a|an|with|to|it|is|or|and) /i.test(text);
  const namesOption = (text: string): boolean =>
    (text.replace(/`[^`]* [^`]*`/g, "").match(/--[a-z][a-z\d-]*/g) ?? []).some((word) => options.has(word)) ||
    /`rooftile (?!probe|calibrate|serve)[a-z ]+`/.test(text);

  const found = sources("core/**/*.{cpp,hpp}").flatMap(([path, source]) =>
    literalsOf(source)
      .map((text) => text.replace(/(--[a-z-]+)\{\}/g, "$1"))
      .filter((text) => isProse(text) && namesOption(text))
      .map((text) => ({ path, text })),
  );
  expect(found.length).toBeGreaterThan(10);
  const left = found.filter(({ path, text }) => {
    const asker = ASKERS.find(([folder]) => folder.test(path))?.[1];
    const askers = asker ? [asker] : (Object.keys(CONTROLS) as Command[]);
    return askers.every((command) => namesOption(sentenceInPageWords(command, text)));
  });
  expect(left, "Give the option's control in engine/controls.ts, or reword the sentence.").toEqual([]);
});

test("the error about any control's value calls it by its label", async () => {
  const core = await wasmCore();
  const gemm = { device: "h100-sxm", shape: "64x64x64" };
  const requests = {
    export: { ...gemm, target: "triton", tokens: "1" },
    moe_rank: { device: "h100-sxm", tokens: 1, hidden: 64, intermediate: 64, experts: 2, top_k: 1 },
    workload: { device: "h100-sxm", text: "64x64x64\n" },
    diagnose: { compute_pct: "50" },
    bands: { preset: "resnet-20" },
    bound: { device: "h100-sxm", flops: "1e9" },
  };
  for (const [command, request] of Object.entries(requests) as [Command, object][]) {
    for (const key of Object.keys(CONTROLS[command])) {
      for (const value of ["?", "-1"]) {
        const answer = inPageWords(
          command,
          core.answer({ ...request, command, [key]: value } as Request<Command>),
        );
        if (!("error" in answer)) continue;
        const asKey = key.includes("_") ? `(?<!")\\b${key}\\b|` : "";
        expect
          .soft(answer.error.message, `${command} ${key}`)
          .not.toMatch(new RegExp(`${asKey}^${key} |--[a-z]`));
      }
    }
  }
});

test("each label that a sentence may name is that of a control", () => {
  const page = sources("web/page/src/{views,components}/**/*.{ts,tsx}")
    .map(([, text]) => text)
    .join("\n");
  const labels = new Set(Object.values(CONTROLS).flatMap((controls) => Object.values(controls)));
  const isShown = (label: string): boolean =>
    [`"${label}"`, `>${label}<`, `  ${label}\n`].some((form) => page.includes(form));
  expect([...labels].filter((label) => !isShown(label))).toEqual([]);
});

test("options become controls, and other programs' commands and the user's text stay", () => {
  const cases: [Command, string, string?][] = [
    ["evaluate", "Give --column-major, or write rc.", "Turn on “Column-major”, or write rc."],
    ["rank", "It does not split K. Leave --split-k out.", "It does not split K. Turn off “Split-K”."],
    ["rank", "Or add --pin 128x128x64, or give --top 5.", "Or set “Pins” to 128x128x64, or set “Rows” to 5."],
    ["rank", "Name it with --names block_m=X.", "Name it with “Your parameter names” set to block_m=X."],
    ["workload", "To save that, add --kv-dtype fp8.", "To save that, set “KV cache” to fp8."],
    ["diagnose", "low_pct is 90, over high_pct at 80.", "“Low, %” is 90, over “High, %” at 80."],
    ["rank", "Did you mean l4? `rooftile devices` lists them.", "Did you mean l4? The GPU menu lists them."],
    ["profile", "Probe again with --refresh.", "Probe again with `rooftile probe --refresh`."],
    ["diagnose", "Run `ncu --kernel regex:a --csv ./app`, or the driver with --verify."],
    ["rank", 'The name "a --top max_m" in my--top.csv or max_m.csv is bad, so split_k must be 1.'],
  ];
  for (const [command, said, shown = said] of cases)
    expect.soft(sentenceInPageWords(command, said)).toBe(shown);
});

test("notes and errors on the page name controls, and its commands keep their options @slow", async ({
  page,
  open,
}) => {
  await open({ view: "workload", workload_family: "library" });
  await drop(page, "tuned.csv", "GemmTunableOp_Half_TN,tn_1024_16_512_ld_512_512_1024,Default,0.071\n");
  await expect(region(page, "Answer")).toContainText("(“The file's times are from this GPU”)");
  await field(page, "The file's times are from this GPU").check();
  await expect(page.locator("pre").last()).toContainText("--same-device");
  await unfold(page, "More options");
  await field(page, "Clock, MHz").fill("fast");
  await expect(page.getByRole("alert")).toContainText('“Clock, MHz” is "fast"');
});
