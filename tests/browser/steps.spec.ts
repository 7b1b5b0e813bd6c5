// A model's steps in the Workload view, and the links and Markdown that carry a workload.
import { dirname } from "node:path";
import type { Page } from "@playwright/test";
import type { WorkloadReport } from "@rooftile/wasm";
import { EXAMPLES } from "../../web/page/src/views/workload/examples.ts";
import { MODELS } from "../../web/page/src/views/workload/models.ts";
import {
  button,
  carried,
  clipboard,
  downloaded,
  drop,
  EXAMPLE_ARGS,
  expect,
  expectAccessible,
  expectRanking,
  field,
  headline,
  region,
  save,
  shell,
  shown,
  test,
  unfold,
} from "./fixtures.ts";

const COMMAND = "The same on the command line";

const CONFIG = JSON.stringify({
  _name_or_path: "/home/ada/run",
  model_type: "llama",
  hidden_size: 1024,
  intermediate_size: 2048,
  num_hidden_layers: 4,
  num_attention_heads: 8,
  vocab_size: 4096,
});
const QUANTISATION = JSON.stringify({ quantization: { quant_algo: "FP8", exclude_modules: ["lm_head"] } });

// What the shown command says of the files that its buttons save.
async function commandsReport(page: Page, ...names: string[]): Promise<WorkloadReport> {
  const paths: string[] = [];
  for (const name of names) paths.push(save(name, String(await downloaded(page, name))));
  return JSON.parse(shell(`${await shown(page, COMMAND)} --json`, dirname(paths[0] ?? "")));
}

async function follow(page: Page, link: string): Promise<void> {
  await page.goto("about:blank");
  await page.goto(link);
}

test("each well-known model has the parameters of its name, and is read without a warning", () => {
  const billions = { dense: 8.03, "llama-70b": 70.6, "qwen3-30b": 30.5, experts: 671, "gpt-oss-120b": 116.8 };
  expect(Object.keys(MODELS)).toEqual(Object.keys(billions));
  for (const [id, size] of Object.entries(billions)) {
    const path = save("config.json", EXAMPLES[id]?.file.text ?? "");
    const report: WorkloadReport = JSON.parse(shell(`rooftile workload ${path} --device h100-sxm --json`));
    expect.soft((report.steps[0]?.model.parameters ?? 0) / 1e9 / size, id).toBeCloseTo(1, 2);
    expect
      .soft(
        report.warnings.filter((warning) => /config|model_type/.test(warning)),
        id,
      )
      .toEqual([]);
  }
});

test("a well-known model opens where it fits, leads with its steps, and each GEMM opens in Rank", async ({
  page,
  open,
}) => {
  await open({ view: "workload" });
  await button(page, "Llama 3.3 70B").click();
  await expect(field(page, "Tensor-parallel GPUs")).toHaveValue("4");
  await expect(page.locator(".kind-bar")).toHaveCount(2);
  const { answer, steps } = await commandsReport(page, "llama-3.3-70b.json");
  await expect(headline(page)).toHaveText(answer);
  const limit = steps[1]?.scaling?.by_batch.memory_limit;
  await expect(region(page, "How decode scales")).toContainText(`runs out after ${limit} sequences`);
  await expect(page.locator(".memory-limit line")).toHaveCount(4);
  await expectAccessible(page);

  await button(page.getByRole("table", { name: /^Operations of the decode/ }), "down_proj").click();
  const op = steps[1]?.ops.find(({ name }) => name === "down_proj");
  await expect(page.locator("pre").last()).toHaveText(op?.rank?.command ?? "");
  expect(JSON.parse(shell(`${op?.rank?.command} --json`)).configs[0].predicted_us).toBe(op?.predicted_us);
});

test("a model that does not fit says so first, and two GPUs are compared by step @slow", async ({
  page,
  open,
}) => {
  await open({ view: "workload", workload_example: "llama-70b", workload_compare: "mi300x" });
  await expect(headline(page)).toHaveText("The model does not fit on the H100 SXM.");
  await expect(page.locator(".kind-bar")).toHaveCount(4);
  await page.setViewportSize({ width: 360, height: 740 });
  await page.emulateMedia({ colorScheme: "dark" });
  await expectAccessible(page);
  await button(page, "Use TP 4, which fits").click();
  await expect(headline(page)).toContainText("On 4 H100 SXM GPUs");
  await field(page, "Tensor-parallel GPUs").fill("3");
  await expect(page.getByRole("alert")).toContainText("64 attention heads");
});

test("a link carries a model with its quantisation, from the page and from the command line @slow", async ({
  page,
  open,
  host,
}) => {
  await open({ view: "workload", workload_batch: "3" });
  const paths = [save("config.json", CONFIG), save("hf_quant_config.json", QUANTISATION)];
  await page.locator("#file-chooser").setInputFiles(paths);
  await expect.poll(() => carried(page)).toContain("FP8");
  expect(carried(page)).not.toContain("/ada/");
  const answer = await headline(page).innerText();
  const printed = shell(`${await shown(page, COMMAND)} --link --site ${host.url}`, dirname(paths[0] ?? ""));

  await button(page.getByRole("banner"), "Share").click();
  await expect(page.getByRole("status", { name: "Sharing" })).toContainText(
    "can read which GPU you chose, the model's config",
  );
  for (const link of [await clipboard(page), printed.trim().split("\n").at(-1) ?? ""]) {
    await follow(page, link);
    await expect(headline(page)).toHaveText(answer);
  }
  await expect(headline(page)).toHaveText(
    (await commandsReport(page, "config.json", "hf_quant_config.json")).answer,
  );
});

test("a link carries merged shapes as their options read them, or says that it cannot @slow", async ({
  page,
  open,
}) => {
  await open({ view: "workload", workload_family: "library" });
  await drop(page, "gemms.csv", "m,n,k\n77,512,256\n77,512,256\n");
  await expect.poll(() => carried(page)).toContain("77");
  await unfold(page, "More options");
  await field(page, "Column-major").check();
  await expect(page.locator(".shapes")).toContainText("512x77x256");
  await button(page, "Copy as Markdown").click();
  await expect(page.getByText("Markdown copied, with a link")).toBeVisible();
  await follow(page, /\(<(http.*)>\)/.exec(await clipboard(page))?.[1] ?? "");
  await expect(page.locator(".shapes")).toContainText("512x77x256");
  await expect(region(page, "Answer")).toContainText("2 calls");

  const rows = Array.from({ length: 1100 }, (_, row) => `${row + 1},64,64,${"x".repeat(1000)}\n`);
  await drop(page, "long.csv", `m,n,k,name\n${rows.join("")}`);
  await expect(region(page, "Answer")).toContainText("1,100 records");
  await expect(async () => {
    await button(page.getByRole("banner"), "Share").click();
    await expect(page.getByText(/no workload.*at most 1 MiB/)).toBeVisible({ timeout: 500 });
  }).toPass();
  expect(carried(page)).toBe("");
});

test("Rank copies its Markdown, whose link opens the same ranking", async ({ page, open }) => {
  await open({ m: "96" });
  const { answer } = await expectRanking(page, EXAMPLE_ARGS.replace(/^\d+/, "96"));
  await button(page, "Copy as Markdown").click();
  await expect(page.getByRole("status", { name: "Copying Markdown" })).toContainText(
    "Anyone who has the link",
  );
  const markdown = await clipboard(page);
  expect(markdown).toContain("## 96x14336x4096");
  await follow(page, /\(<(http.*)>\)/.exec(markdown)?.[1] ?? "");
  await expect(headline(page)).toHaveText(answer);
});
