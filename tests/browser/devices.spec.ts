import { readFileSync } from "node:fs";
import type { Profile } from "@rooftile/wasm";
import {
  button,
  drop,
  expect,
  expectAccessible,
  expectRanking,
  field,
  headline,
  measuredProfileText,
  microseconds,
  nativeRanking,
  profileText,
  region,
  save,
  shell,
  test,
  unfold,
} from "./fixtures.ts";

const MEASURED = { view: "devices", device: "", profile: measuredProfileText() };

test("the page says that it cannot probe, and gives each figure of a catalogue GPU its origin @slow", async ({
  page,
  open,
}) => {
  await open({ view: "devices" });
  await expect(headline(page)).toHaveText("H100 SXM is rated at 989 TFLOP/s in bf16 and 3.35 TB/s from DRAM");
  await expect(region(page, "Measure your own device")).toContainText(
    /unsupported in the browser.*rooftile probe -o/,
  );
  await expect(region(page, "Memory")).toHaveCount(0);
  const figures = region(page, "Figures");
  await expect(figures.getByRole("row", { name: /^L2 partitions/ })).toContainText(/estimated.*whole L2/);
  await expect(figures.getByRole("row", { name: /^fp4 matrix/ })).toContainText(
    /unsupported.*no fp4 instruction/,
  );
  expect(shell((await figures.locator("pre").textContent()) ?? "")).toContain("H100 SXM");
});

for (const [colorScheme, width, tag] of [
  ["light", 1440, " @slow"],
  ["dark", 360, ""],
] as const) {
  test(`the example shows curves, shares and gaps: ${colorScheme}, ${width} wide${tag}`, async ({
    page,
    open,
  }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await open({ view: "devices" });
    await button(page, "Try an example").click();
    await expect(region(page, "Answer")).toContainText(/Slower than usual.*are invented/);
    await expect(page.getByRole("img", { name: /hot: read 700\sGB\/s at 8\sKiB/ })).toContainText(/8\sKiB/);
    await expect(
      page.getByRole("img", { name: /cold: .*copy 2.82\sTB\/s at 2\sGiB/ }).locator("circle"),
    ).toHaveCount(30);
    await expect(region(page, "Peaks").getByRole("row", { name: /^DRAM/ })).toContainText(
      /3.08.*3.35.*92%.*Normal/,
    );
    await expect(region(page, "Peaks").getByRole("row", { name: /^bf16/ })).toContainText(
      /660.*989.*67%.*Slow/,
    );
    await expect(region(page, "Not measured")).toContainText(
      "fp4 matrixsm_90 has no fp4 matrix instruction.",
    );
    await field(page, "SMs").fill("100");
    await expect(button(page, "Save and use the copy")).toBeVisible();
    for (const summary of await page.locator("main summary").all()) await summary.click();
    await expectAccessible(page);
  });
}

test("each of two devices has the command line's top config", async ({ page, open }) => {
  await open({ view: "devices" });
  await field(page, "Compare with").selectOption("mi300x");
  await field(page, "m").fill("512");
  for (const id of ["h100-sxm", "mi300x"]) {
    const {
      device,
      configs: [best],
    } = nativeRanking(`512x14336x4096 --device ${id}`);
    const top = region(page, `Top config on ${device.name}`);
    await expect(top).toContainText(best.text);
    await expect
      .poll(async () => microseconds(await top.locator("p strong").innerText()) / best.predicted_us)
      .toBeCloseTo(1, 2);
  }
  await expect(
    page.getByRole("table", { name: "Both devices" }).getByRole("row", { name: /^SMs/ }).getByRole("cell"),
  ).toHaveText(["132", "304", "2.3×"]);
  await field(page, "Type").selectOption("fp4");
  await expect(region(page, "Top config on H100 SXM")).toContainText("fp4");
});

test("an edited copy ranks as the override does, and leaves the original alone @slow", async ({
  page,
  open,
}) => {
  await open(MEASURED);
  await button(page, "What if it had 20 fewer SMs?").click();
  const original = `2048x14336x4096 --device '${save("card.json", MEASURED.profile)}'`;
  const edited = `${original} --sms 112`;
  await expect(region(page, "Top config on Invented H100 (edited)")).toContainText(
    nativeRanking(edited).configs[0].text,
  );

  await field(page, "SMs").fill("0");
  await expect(field(page, "SMs")).toHaveAttribute("aria-invalid", "true");
  await expect(button(page, "Save and use the copy")).toHaveCount(0);
  await field(page, "SMs").fill("112");
  await field(page, "Name of the copy").fill("Smaller");
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
  const copy: Profile = JSON.parse(readFileSync(await download.path(), "utf8"));
  expect(copy.device).toMatchObject({ name: "Smaller", figures: { sms: { value: 112 } } });

  await button(page, "Save and use the copy").click();
  await expect(region(page, "Answer")).toContainText("112 SMs");
  await button(page, "Rank configs for it").click();
  await expectRanking(page, edited);
  await field(page, "GPU").selectOption({ label: "Profile: Invented H100" });
  await expectRanking(page, original);
});

test("profiles are remembered until they are forgotten, and damaged storage does no harm @slow", async ({
  page,
  open,
  context,
  host,
}) => {
  await open({ view: "devices" });
  await drop(page, "lab.json", profileText());
  await expect(page.getByText("This browser remembers it.")).toBeVisible();
  await drop(page, "lab.json", profileText().replace('"value": 96', '"value": 90'));
  await expect(region(page, "Answer")).toContainText("90 SMs");
  await page.evaluate(() => localStorage.setItem("rooftile.profile.damaged", "{"));

  const later = await context.newPage();
  await later.goto(host.url);
  const kept = field(later, "GPU").getByRole("option", { name: /^Profile/ });
  await expect(kept).toHaveText(["Profile: Lab card µ", "Profile: Lab card µ (2)"]);
  await field(later, "GPU").selectOption({ label: "Profile: Lab card µ" });
  await expectRanking(later, `2048x14336x4096 --device '${save("lab.json", profileText())}'`);
  await button(page, "Forget Lab card µ (2)").click();
  await expect(kept).toHaveText(["Profile: Lab card µ"]);
});

test("a profile opens even when storage is full @slow", async ({ page, open }) => {
  await page.addInitScript(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("Full.", "QuotaExceededError");
    };
  });
  await open({ view: "devices" });
  await drop(page, "lab.json", profileText());
  await expect(page.getByText("storage is full or blocked")).toBeVisible();
  await expect(field(page, "GPU").locator(":checked")).toHaveText("Profile: Lab card µ");
});

test("the bound is that of the command shown, and a missing peak is no error @slow", async ({
  page,
  open,
}) => {
  await open({ ...MEASURED, bound_flops: "2e9", bound_bytes: "3e6", bound_access: "copy" });
  const card = region(page, "When to stop tuning");
  const [download] = await Promise.all([page.waitForEvent("download"), button(card, "profile.json").click()]);
  await download.saveAs(test.info().outputPath(download.suggestedFilename()));
  const expectCommandsAnswer = async (option: string): Promise<number | null> => {
    await expect(card.locator("pre")).toContainText(option);
    const { answer, limit_us } = JSON.parse(
      shell(`${await card.locator("pre").textContent()} --json`, test.info().outputDir),
    );
    await expect(card.getByRole("heading", { level: 3 })).toHaveText(answer);
    return limit_us;
  };
  const whole = await expectCommandsAnswer("--access copy");
  await unfold(card, "Thresholds");
  await field(page, "Compute threshold").fill("0.25");
  expect(await expectCommandsAnswer("--compute-threshold 0.25")).toBeGreaterThan(whole ?? Number.NaN);

  await field(page, "Operations").fill("many");
  await expect(field(page, "Operations")).toHaveAttribute("aria-invalid", "true");
  await expect(button(card, "Copy")).toBeDisabled();
  await field(page, "Operations").fill("1e9");
  await field(page, "Bytes moved").fill("");
  await field(page, "Their type").selectOption("fp4");
  expect(await expectCommandsAnswer("--dtype fp4")).toBeNull();
  await expect(card.getByRole("alert")).toHaveCount(0);
});

test("a disturbed probe's warning stays with its profile, here and on the command line", async ({
  page,
  open,
}) => {
  const withSpread = (spread: number): string => {
    const profile: Profile = JSON.parse(MEASURED.profile);
    for (const each of profile.measurements.filter(({ status }) => status === "ok"))
      Object.assign(each, { samples: 9, spread });
    return JSON.stringify(profile);
  };
  const printed = (spread: number): string =>
    shell(`rooftile devices '${save("card.json", withSpread(spread))}' 2>&1`);
  const warning = "66 of 66 results spread by over 20%, so something else may have been running.";
  await open({ ...MEASURED, profile: withSpread(0.3) });
  await expect(region(page, "Answer")).toContainText(warning);
  expect(printed(0.3)).toContain(warning);
  expect(printed(0.1)).not.toContain("spread by");
  expect(printed(0.1)).toContain("These measurements are invented");
});

test("names, notes, sources and reasons stay text @slow", async ({ page, open }) => {
  const markup = (part: string): string => `<b data-markup>${part}</b>`;
  const profile: Profile = JSON.parse(MEASURED.profile);
  profile.device.name = markup("name");
  profile.device.figures.sms = { value: 132, origin: "measured", source: markup("source") };
  profile.probe?.notes.push(markup("note"));
  profile.measurements.push({ kind: "compute", dtype: "fp64", status: "launch", reason: markup("reason") });
  await open({ ...MEASURED, profile: JSON.stringify(profile) });
  for (const part of ["name", "source", "note", "reason"])
    await expect(page.getByRole("main")).toContainText(markup(part));
  await expect(page.locator("[data-markup]")).toHaveCount(0);
});

test("a comparison says when one side's times rest on early kernels", async ({ page, open }) => {
  await open({ view: "devices", device: "mi355x", versus: "gfx1250", family: "library" });
  await expect(region(page, "Side by side")).toContainText("early kernels");
});
