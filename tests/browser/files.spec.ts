import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Page } from "@playwright/test";
import {
  button,
  drop,
  EXAMPLE_ARGS,
  expect,
  expectRanking,
  field,
  paste,
  profileText,
  region,
  save,
  shell,
  TIMINGS,
  test,
} from "./fixtures.ts";

// The figures shown are those of the command shown.
async function expectEvaluation(page: Page, name: string, text: string): Promise<void> {
  save(name, text);
  const card = region(page, "Your timings");
  const command = await card
    .getByRole("figure", { name: "The same on the command line" })
    .locator("pre")
    .textContent();
  const { physical, closed_form, best_fixed } = JSON.parse(shell(`${command} --json`, test.info().outputDir));
  const top1 = [physical, closed_form, best_fixed].map((scores) => scores.top1.toFixed(3));
  await expect(card.getByRole("row", { name: "Top-1" }).locator("td")).toHaveText(top1);
  await expect(card.getByRole("row", { name: "Median error" })).toContainText(
    `${(100 * physical.median_error).toFixed(1)}%`,
  );
  await expect(card.getByRole("img").locator(".cells rect").first()).toBeVisible();
}

test("a dropped profile becomes the GPU, and stays in the link @slow", async ({ page, open }) => {
  await open();
  await drop(page, "lab.json", profileText());
  const args = `2048x14336x4096 --device '${save("lab.json", profileText())}'`;
  await expectRanking(page, args);
  await page.reload();
  await expectRanking(page, args);
  await expect(field(page, "GPU").locator(":checked")).toHaveText("Profile: Lab card µ");
  await button(page, "Share").click();
  await expect(page.getByRole("status", { name: "Sharing" })).toContainText("your whole device profile");
  await page.goBack();
  await expectRanking(page, EXAMPLE_ARGS);
});

test("what calibrate writes can be pasted, even into a field @slow", async ({ page, open }) => {
  const example = readFileSync(
    join(import.meta.dirname, "../../web/page/src/views/accuracy/invented-timings.csv"),
    "utf8",
  );
  const profile = save("calibrated.json", "");
  shell(`rooftile calibrate '${save("timings.csv", example)}' --device l40s -o '${profile}'`);
  await open();
  await field(page, "m").focus();
  await paste(page, readFileSync(profile, "utf8"));
  await expectRanking(page, `2048x14336x4096 --device '${profile}'`);
});

test("a profile can be pasted with its fence lines, and a comment in it @slow", async ({ page, open }) => {
  await open();
  await paste(page, `\`\`\`json\n${profileText().replace("{", "{ // at 300 W\n")}\n\`\`\`\n`);
  await expectRanking(page, `2048x14336x4096 --device '${save("lab.json", profileText())}'`);
});

test("names in a file stay text, and the command that names the file holds no control character @slow", async ({
  page,
  open,
}) => {
  await open();
  const kernel = "<img src=x onerror=alert(1)>";
  await drop(
    page,
    "-a'\u001b[201~.csv",
    `Time (%),Total Time (ns),Instances,Name\n60,600,1,${kernel}\n40,400,1,add\n`,
  );
  await expect(region(page, "Options").locator("pre")).toContainText(
    String.raw`rooftile diagnose $'./-a\047\033[201~.csv'`,
  );
  await expect(page.locator("main")).toContainText(kernel);
  await expect(page.locator("main img")).toHaveCount(0);
});

test("a bad profile or an unknown file is refused, and changes nothing @slow", async ({ page, open }) => {
  await open();
  await drop(page, "lab.json", profileText().replace('"value": 96', '"value": -96'));
  await expect(page.getByRole("alert")).toContainText(/GPU is unchanged.*lab\.json.*sms/);
  await drop(page, "notes.txt", "Lunch at noon.");
  await expect(page.getByRole("alert")).toContainText("Could not recognise notes.txt");
  await button(page, "Dismiss").click();
  await expect(page.getByRole("alert")).toHaveCount(0);
  await expectRanking(page, EXAMPLE_ARGS);
});

test("timings pasted on the Rank view open their evaluation, which survives a reload @slow", async ({
  page,
  open,
}) => {
  await open({ dram_gbps: "2400" });
  await field(page, "m").waitFor();
  await paste(page, TIMINGS);
  await expectEvaluation(page, "timings.csv", TIMINGS);
  await page.reload();
  await expectEvaluation(page, "timings.csv", TIMINGS);
});

test("the Open button takes UTF-16, and a file too large for the link says so @slow", async ({
  page,
  open,
}) => {
  const large = TIMINGS + TIMINGS.slice(TIMINGS.indexOf("\n") + 1).repeat(500);
  await open();
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Open").click()]);
  await chooser.setFiles({
    name: "my run.csv",
    mimeType: "text/csv",
    buffer: Buffer.from(`\ufeff${large}`, "utf16le"),
  });
  await expectEvaluation(page, "my run.csv", large);
  await page.goBack();
  await page.goForward();
  await expect(region(page, "Your timings")).toContainText("2,004 timings");
  await page.reload();
  await expect(page.getByText("my run.csv was too large for the link")).toBeVisible();
});

test("the example is marked as invented, and a bad table gets its error and no figures @slow", async ({
  page,
  open,
}) => {
  await open({ view: "accuracy" });
  await button(page, "Try an example").click();
  await expect(region(page, "Your timings")).toContainText(
    /These times are invented.*24 timings of 6 problems/,
  );
  await drop(page, "bad.csv", "m,k,time_us\n1,2,3\n");
  await expect(page.getByRole("alert")).toContainText(/bad\.csv.*\bn\b/);
  await expect(region(page, "Your timings")).not.toContainText("bad.csv");
  await button(page, "Remove").click();
  await expect(button(page, "Try an example")).toBeVisible();
});

test("a folder's gzipped profile and timings are taken together, past files of no known kind @slow", async ({
  page,
  open,
}) => {
  const folder = join(test.info().outputDir, "run");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "about.txt"), "Lunch at noon.");
  writeFileSync(join(folder, "card"), gzipSync(profileText()));
  writeFileSync(join(folder, "times"), gzipSync(TIMINGS));
  await open();
  await page.locator("input[webkitdirectory]").setInputFiles(folder);
  await expect(region(page, "Your timings")).toContainText(/run\/times.*4 timings of 2 problems.*Lab card µ/);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("lines of no known kind stay in the field that they are pasted into", async ({ page, open }) => {
  await open();
  await field(page, "Your config").focus();
  await paste(page, "block_m=64 block_n=64 block_k=32\n  stages=3\n");
  await expect(field(page, "Your config")).toHaveValue("block_m=64 block_n=64 block_k=32 stages=3");
  await expect(region(page, "Why not this config?")).toContainText("64x64x32 at 3 stages");
});
