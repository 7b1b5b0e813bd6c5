import { readFileSync } from "node:fs";
import {
  button,
  clipboard,
  EXAMPLE_ARGS,
  expect,
  expectRanking,
  field,
  region,
  shell,
  test,
} from "./fixtures.ts";

test("the top N are copied and downloaded as the command line writes them, with the user's names @slow", async ({
  page,
  open,
}) => {
  await open();
  await field(page, "How many").fill("3");
  await field(page, "Your parameter names").fill("block_m=BM,block_n=BN");
  const native = shell(`rooftile rank ${EXAMPLE_ARGS} --export triton --top 3 --names block_m=BM,block_n=BN`);
  expect(native.match(/BM/g)).toHaveLength(3);

  const file = region(page, "Export").locator(".code.file");
  await expect(file.locator("pre")).toHaveText(native);
  await button(file, "Copy").click();
  await expect(button(file, "Copied")).toBeVisible();
  expect(await clipboard(page)).toBe(native);

  const [download] = await Promise.all([page.waitForEvent("download"), button(file, "Download").click()]);
  expect(download.suggestedFilename()).toMatch(/\.py$/);
  expect(readFileSync(await download.path(), "utf8")).toBe(native);

  await expectRanking(page, `${EXAMPLE_ARGS} --top 3 --names block_m=BM,block_n=BN`);
  await button(page, "List the fastest").click();
  await expect(region(page, "Export")).toContainText("--no-portfolio");
  const fastest = "--export triton --top 3 --names block_m=BM,block_n=BN --no-portfolio";
  await expect(file.locator("pre")).toHaveText(shell(`rooftile rank ${EXAMPLE_ARGS} ${fastest}`));

  await field(page, "How many").fill("0");
  await expect(field(page, "How many")).toHaveAttribute("aria-invalid", "true");
  await expect(button(file, "Copy")).toBeDisabled();
});

test("one click, or the parameter's name, lets split-K into the table and the export @slow", async ({
  page,
  open,
}) => {
  const args = "64x1024x8192 --device h100-sxm";
  const shape = { m: "64", n: "1024", k: "8192" };
  const file = region(page, "Export").locator(".code.file pre");
  await open(shape);
  await expect(file).toHaveText(shell(`rooftile rank ${args} --export triton`));
  await button(page, "allow split-K").click();
  await expectRanking(page, `${args} --split-k`);
  await expect(file).toHaveText(shell(`rooftile rank ${args} --split-k --export triton`));

  await open({ ...shape, names: "block_m=" });
  await expect(field(page, "Your parameter names")).toHaveAttribute("aria-invalid", "true");
  await field(page, "Your parameter names").fill("SPLIT_K");
  await expectRanking(page, `${args} --split-k`);
});

test("a link of 0.1.0 that sizes its export apart opens with that list", async ({ page, open }) => {
  const old = { top: "8", export_top: "3", export_fastest: "true" };
  await open(old);
  await expectRanking(page, `${EXAMPLE_ARGS} --top 3 --no-portfolio`);
  await expect(field(page, "How many")).toHaveValue("3");
});

test("each target shows what its command gives @slow", async ({ page, open }) => {
  const targets = [
    { target: "triton-bench" },
    { target: "vllm", dtype: "fp8" },
    { target: "cutlass", family: "cutlass3" },
    { target: "ck", family: "ck", device: "mi300x", top: "1" },
    { target: "csv" },
    { target: "json" },
  ];
  for (const state of targets) {
    await open(state);
    const card = region(page, "Export");
    const command = card.locator(".code:not(.file) pre");
    await expect(command).toContainText(new RegExp(`--export ${state.target}( |$)`));
    await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
    expect(await card.locator(".code.file pre").textContent()).toBe(
      shell((await command.textContent()) ?? ""),
    );
  }
});

test("a target of another family says so, and offers to rank that family @slow", async ({ page, open }) => {
  await open();
  await field(page, "Target").selectOption("cutlass");
  await expect(button(page, "Rank these instead")).toBeVisible();
  await expect(region(page, "Export").locator(".code.file")).toHaveCount(0);
  await button(page, "Rank these instead").click();
  await expectRanking(page, `${EXAMPLE_ARGS} --family cutlass3`);
  await field(page, "Target").selectOption("ck");
  await expect(field(page, "Target")).toHaveAttribute("aria-invalid", "true");
});

test("a cover says which config serves which token counts @slow", async ({ page, open }) => {
  await open();
  await field(page, "Cover token counts").fill("1..4096");
  await field(page, "Allowed loss").fill("10%");
  const args = `${EXAMPLE_ARGS} --export triton --tokens 1..4096 --max-loss 10%`;
  const { cover, files } = JSON.parse(shell(`rooftile rank ${args} --json`));
  const card = region(page, "Export");
  await expect(card).toContainText(cover.answer);
  await expect(card.locator("tbody td:last-child")).toHaveText(
    cover.configs.map(({ serves }: { serves: string }) => serves),
  );
  await expect(card.locator(".code.file pre")).toHaveText(files[0].text);
});
