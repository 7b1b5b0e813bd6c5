// What every browser test starts from. Each also fails on a page error, or a request that leaves the host.
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import type { TiledRanking } from "@rooftile/wasm";
import { readLink, writeLink } from "../../web/page/src/state/link.ts";
import { EXAMPLE, type State } from "../../web/page/src/state/state.ts";
import { EXAMPLE_BASE, inventedProfile } from "../../web/page/src/views/devices/example.ts";
import { NATIVE } from "../wasm/cores.ts";
import { chromiumOptions, type Host, hostSite, ROOT } from "./site.ts";

export { expect };

export const test = base.extend<{ host: Host; open(changes?: Partial<State>): Promise<void> }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  launchOptions: [({}, use) => use(chromiumOptions()), { scope: "worker" }],
  // A new context costs more than most tests do. Storage, routes and other pages are still cleared after each.
  reuseContext: [true, { scope: "worker" }],
  viewport: { width: 1440, height: 900 },
  permissions: ["clipboard-read", "clipboard-write"],
  host: async ({ context }, use) => {
    const host = await hostSite();
    const faults: string[] = [];
    context.on("weberror", (thrown) => faults.push(thrown.error().message));
    context.on("request", (request) => {
      if (!request.url().includes(host.url.slice(0, host.url.indexOf("/tools")))) faults.push(request.url());
    });
    context.on(
      "response",
      (response) => response.ok() || faults.push(`${response.status()} ${response.url()}`),
    );
    await use(host);
    for (const event of ["weberror", "request", "response"]) context.removeAllListeners(event);
    host.close();
    expect(faults).toEqual([]);
  },
  open: ({ page, host }, use) =>
    use(async (changes) => {
      await page.goto(host.url + (changes ? writeLink({ ...EXAMPLE, ...changes }) : ""));
    }),
});

export const region = (page: Page, name: string | RegExp): Locator =>
  page.getByRole("region", { name, exact: true });
export const field = (page: Page, label: string): Locator => page.getByLabel(label, { exact: true });
export const button = (within: Page | Locator, name: string): Locator =>
  within.getByRole("button", { name, exact: true });
export const column = (page: Page, id: string): Locator => page.locator(`.ranking td[data-column="${id}"]`);
export const unfold = (within: Page | Locator, title: string): Promise<void> =>
  within.locator("summary", { hasText: title }).click();
export const clipboard = (page: Page): Promise<string> => page.evaluate(() => navigator.clipboard.readText());
export const headline = (page: Page): Locator => region(page, "Answer").getByRole("heading", { level: 2 });

export const moreViews = (page: Page): Locator => page.getByRole("button", { name: /^More views/ });

// Goes to a view by its link in the header, through the menu if it is there.
export async function visit(page: Page, view: string): Promise<void> {
  if (["Bridge", "Bands", "Accuracy"].includes(view)) await moreViews(page).click();
  await page.getByRole("link", { name: view, exact: true }).click();
}

// What the address holds in place of Workload's files. It comes just after their plan.
export const carried = (page: Page): string | undefined =>
  readLink(new URL(page.url()).hash).state?.workload_carried;

// The text under a caption, such as a command.
export const shown = (within: Page | Locator, caption: string): Promise<string> =>
  within.getByRole("figure", { name: caption }).locator("pre").innerText();

export async function downloaded(page: Page, label: string): Promise<Buffer> {
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, label).click()]);
  return readFileSync(await download.path());
}

// A command line, as a user would paste it into a shell.
export function shell(command: string, cwd?: string): string {
  const env = { ...process.env, PATH: dirname(NATIVE) + delimiter + process.env.PATH };
  const { status, stdout, stderr } = spawnSync("sh", ["-c", command], { encoding: "utf8", env, cwd });
  expect(status, `${command}\n${stderr}`).toBe(0);
  return stdout;
}

export const nativeRanking = (args: string): TiledRanking =>
  JSON.parse(shell(`rooftile rank ${args} --json`));

export function microseconds(text: string): number {
  const [, number = "", unit = ""] = /([\d.,]+)\s(µs|ms|s)/.exec(text) ?? [];
  return Number(number.replaceAll(",", "")) * ({ µs: 1, ms: 1e3, s: 1e6 }[unit] ?? Number.NaN);
}

// The page shows what the native build says: the sentence, the order, and the times to three digits.
export async function expectRanking(page: Page, args: string): Promise<TiledRanking> {
  const ranking = nativeRanking(args);
  await expect(headline(page)).toHaveText(ranking.answer);
  await expect(async () => {
    const names = await page
      .locator("input[name=chosen]")
      .evaluateAll((all) => all.map((one) => one.ariaLabel));
    expect(names).toEqual(ranking.configs.map(({ rank, text }) => `Show #${rank}, ${text}`));
    const times = (await column(page, "predicted").allTextContents()).map(microseconds);
    for (const [row, config] of ranking.configs.entries()) {
      expect(Math.abs((times[row] ?? 0) / config.predicted_us - 1)).toBeLessThan(0.0051);
    }
    expect(await page.locator(".results > .stale").count()).toBe(0);
  }).toPass({ timeout: 60_000 });
  return ranking;
}

export const EXAMPLE_ARGS = `${EXAMPLE.m}x${EXAMPLE.n}x${EXAMPLE.k} --device ${EXAMPLE.device}`;

export async function paste(page: Page, text: string): Promise<void> {
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await page.keyboard.press("ControlOrMeta+v");
}

export async function drop(page: Page, name: string, text: string): Promise<void> {
  const dataTransfer = await page.evaluateHandle(
    (file) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([file.text], file.name));
      return transfer;
    },
    { name, text },
  );
  await page.locator("footer").dispatchEvent("dragover", { dataTransfer });
  await expect(page.getByText("Drop files or a folder")).toBeVisible();
  await page.locator("footer").dispatchEvent("drop", { dataTransfer });
}

// An A100 with fewer SMs, under a name of its own.
export function profileText(): string {
  const profile = JSON.parse(readFileSync(join(ROOT, "data/devices/a100-sxm-80.json"), "utf8"));
  Object.assign(profile.device, { id: "lab-card", name: "Lab card µ", aliases: [] });
  profile.device.figures.sms.value = 96;
  return JSON.stringify(profile, null, 2);
}

// A throttled H100, as a probe would write it.
export function measuredProfileText(): string {
  return JSON.stringify(
    inventedProfile(JSON.parse(readFileSync(join(ROOT, `data/devices/${EXAMPLE_BASE}.json`), "utf8"))),
  );
}

export const cpuProfileText = (cores: number): string =>
  JSON.stringify({
    schema_version: 1,
    device: {
      id: "example-cpu",
      name: "Example CPU",
      arch: "x86_64",
      figures: { sms: { value: cores, origin: "datasheet", source: "Invented." } },
    },
    measurements: [
      { kind: "compute", status: "ok", dtype: "fp32", value: 6e11 },
      { kind: "launch", status: "ok", instruction: "thread wake round", value: 2e-5 },
    ],
  });

// In the test's own folder. Returns the path.
export function save(name: string, text: string): string {
  mkdirSync(test.info().outputDir, { recursive: true });
  writeFileSync(join(test.info().outputDir, name), text);
  return join(test.info().outputDir, name);
}

export const TIMINGS = `family,dtype,m,n,k,block_m,block_n,block_k,stages,warps,time_us
triton,fp16,512,4096,4096,64,64,64,4,4,151
triton,fp16,512,4096,4096,128,128,64,3,4,140
triton,fp16,4096,4096,4096,64,64,64,4,4,930
triton,fp16,4096,4096,4096,128,128,64,3,4,760
`;

// Axe finds nothing, and the page does not scroll sideways.
export async function expectAccessible(page: Page): Promise<void> {
  // The same rules, but without describing what passed, and without the second tab that only frames need.
  const axe = new AxeBuilder({ page }).options({ resultTypes: ["violations"] }).setLegacyMode();
  const { violations } = await axe.analyze();
  expect(
    violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
  ).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBeLessThanOrEqual(0);
}
