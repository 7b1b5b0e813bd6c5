// An MoE layer in the Rank view, and the way to it from a config and from a workload.
import type { Page } from "@playwright/test";
import type { MoeTiledRanking } from "@rooftile/wasm";
import { readLink } from "../../web/page/src/state/link.ts";
import { EXAMPLE, EXAMPLE_LAYER } from "../../web/page/src/state/state.ts";
import {
  button,
  clipboard,
  downloaded,
  drop,
  EXAMPLE_ARGS,
  expect,
  expectAccessible,
  expectRanking,
  field,
  headline,
  paste,
  region,
  save,
  shell,
  shown,
  test,
  unfold,
} from "./fixtures.ts";

const LAYER = { op: "moe", ...EXAMPLE_LAYER };
const LAYER_ARGS = "--device h100-sxm --hidden 2048 --intermediate 768 --experts 128 --top-k 8";
const COMMAND = "The same on the command line";

const DENSE = {
  hidden_size: 1024,
  intermediate_size: 4096,
  num_hidden_layers: 4,
  num_attention_heads: 8,
  vocab_size: 32000,
  torch_dtype: "bfloat16",
};
const CONFIG = JSON.stringify({
  ...DENSE,
  moe_intermediate_size: 512,
  num_experts: 48,
  num_experts_per_tok: 4,
  quantization_config: { quant_method: "fp8", weight_block_size: [128, 128] },
});

const commandOf = (page: Page, card: string): Promise<string> => shown(region(page, card), COMMAND);

test("a dropped config fills the layer, which ranks and exports as the command line does", async ({
  page,
  open,
}) => {
  await open({ ...LAYER, tp: "2" });
  await drop(page, "config.json", CONFIG);
  await expect(field(page, "Experts")).toHaveValue("48");
  const args = `${save("config.json", CONFIG)} --device h100-sxm --tp 2`;
  await expectRanking(page, `${args} --tokens 32`);
  const { load, default_rule }: MoeTiledRanking = JSON.parse(
    shell(`${await commandOf(page, "Ranking")} --json`),
  );
  await expect(region(page, "Answer")).toContainText(default_rule?.answer ?? "no default rule");
  await expect(region(page, "Tokens on experts").locator(".routed rect")).toHaveCount(
    load.rows_by_expert.length,
  );

  const card = region(page, "Export");
  await expect(card.getByRole("table", { name: /^Gains of E=48,N=256,/ }).getByRole("rowheader")).toHaveCount(
    18,
  );
  await expect(card).toContainText("export VLLM_TUNED_CONFIG_FOLDER=");
  expect(`${await downloaded(page, "Download")}`).toBe(shell(`rooftile rank ${args} --export vllm`));
});

test("each of a layer's faults shows at its field @slow", async ({ page, open }) => {
  await open({ ...LAYER, dtype: "fp8_block" });
  await expect(headline(page)).toBeVisible();
  const faults = [
    ["Top-k", "200", "“Top-k” is 200, but the layer has 128 experts"],
    ["TP", "5", "does not divide the intermediate size of 768"],
    ["TP", "4", "cuts through a block"],
    ["EP", "3", "does not divide the 128 experts"],
    ["Tokens", "", "“Tokens” is missing"],
    ["Tokens", "1..64", "“Tokens” lists several counts"],
  ] as const;
  for (const [label, value, message] of faults) {
    const before = await field(page, label).inputValue();
    await field(page, label).fill(value);
    await expect(field(page, label)).toHaveAccessibleDescription(new RegExp(message));
    await expect(page.locator(".results > .stale")).toBeVisible();
    await field(page, label).fill(before);
    await expect(page.locator(".results > .stale")).toHaveCount(0);
  }
});

test("a layer has why-not, a sweep, every export and a link of its own, and a GEMM comes back @slow", async ({
  page,
  open,
}) => {
  await open({ m: "777", pins: "cluster=1x1" });
  await page.getByRole("radio", { name: "MoE layer" }).check();
  await expectRanking(page, `${LAYER_ARGS} --tokens 32`);
  await expect(page.getByRole("table", { name: "The layer's kernels" }).getByRole("rowheader")).toContainText(
    ["Up GEMM", "Down GEMM", "Other kernels"],
  );
  await field(page, "Your config").fill("128x128x64 stages=3");
  await expect(region(page, "Answer")).toContainText("Your config, 128x128x64");
  await field(page, "Up to tokens").fill("16");
  await expect(region(page, "Time as tokens grow").locator(".gains circle")).toHaveCount(5);

  const card = region(page, "Export");
  await field(page, "Target").selectOption("sglang");
  await expect(card.getByRole("figure", { name: /_down\.json$/ })).toBeVisible();
  await expect(card.getByRole("figure", { name: COMMAND })).toContainText("--export sglang -o configs/");
  await expect(button(card, "Download rooftile-sglang.zip")).toBeVisible();
  for (const target of ["vllm-tuner", "sglang-tuner", "triton", "csv"]) {
    await field(page, "Target").selectOption(target);
    await expect(card.getByRole("figure", { name: COMMAND })).toContainText(
      new RegExp(`--export ${target}( |$)`),
    );
    expect(`${await downloaded(page, "Download")}`).toBe(shell(await commandOf(page, "Export")));
    await expect(button(card, `Download rooftile-${target}.zip`)).toHaveCount(0);
  }
  await page.setViewportSize({ width: 360, height: 740 });
  await expectAccessible(page);

  await button(page, "Share").click();
  await expect
    .poll(async () => readLink(new URL(await clipboard(page), page.url()).hash))
    .toMatchObject({
      state: { ...LAYER, m: EXAMPLE.m },
    });
  await page.keyboard.press("Escape");
  await paste(page, "2048x14336x4096");
  await expectRanking(page, EXAMPLE_ARGS);
});

test("only a config with experts fills the layer, and only while a layer is chosen @slow", async ({
  page,
  open,
}) => {
  await open(LAYER);
  await drop(page, "config.json", JSON.stringify(DENSE));
  await expect(page.getByRole("alert")).toContainText("This model has no experts");
  await expect(field(page, "Experts")).toHaveValue("128");
  await drop(page, "shapes.txt", "64x64x64\n128x64x64\n");
  await expect(page).toHaveTitle(/^Workload/);
  await open({});
  await drop(page, "config.json", CONFIG);
  await expect(page).toHaveTitle(/^Workload/);
});

test("a workload's experts show tokens, take expert parallelism, export, and open in Rank @slow", async ({
  page,
  open,
}) => {
  await open({ view: "workload" });
  await drop(page, "config.json", CONFIG);
  await unfold(page, "More options");
  await field(page, "Tokens per pass").fill("24");
  await field(page, "Tensor-parallel GPUs").fill("2");
  await field(page, "Expert-parallel GPUs").fill("2");
  await field(page, "Export for").selectOption("sglang");
  await expect(page.getByRole("table", { name: /^Gains of .*E=24,N=512,/ })).toBeVisible();
  await expect(page.getByText("export SGLANG_MOE_CONFIG_DIR=")).toBeVisible();
  await expect(page.getByRole("table", { name: /^Gains of / }).getByRole("rowheader")).toHaveCount(18);
  await page
    .locator(".shapes")
    .getByRole("button", { name: /^24 tokens x .* of 24 experts/ })
    .first()
    .click();
  // The engines run these experts on a library by default.
  const layer = `${save("config.json", CONFIG)} --device h100-sxm --tp 2 --ep 2 --tokens 24 --family library`;
  await expect(headline(page)).toHaveText(JSON.parse(shell(`rooftile rank ${layer} --json`)).answer);
});

test("a model that fits offers its engine's MoE file, which is the command's @slow", async ({
  page,
  open,
}) => {
  const config = { ...DENSE, moe_intermediate_size: 512, num_experts: 8, num_experts_per_tok: 2 };
  await open({ view: "workload" });
  await drop(page, "config.json", JSON.stringify(config));
  await field(page, "Batch").fill("1024");
  await field(page, "Context").fill("16384");
  await expect(headline(page)).toContainText("not fit");
  await expect(button(page, "MoE file for vLLM")).toHaveCount(0);

  await field(page, "Batch").fill("");
  await field(page, "Context").fill("");
  await button(page, "MoE file for vLLM").click();
  await expect(field(page, "Export for")).toBeInViewport();
  const file = await shown(page, "E=8,N=512,device_name=NVIDIA_H100_80GB_HBM3.json");
  const command = `rooftile workload ${save("config.json", JSON.stringify(config))} --device h100-sxm --export vllm`;
  expect(JSON.parse(file)).toEqual(JSON.parse(shell(command)));
});
