// A setting stays with the view, the device and the file that it was set for.
import { dirname } from "node:path";
import { changed } from "../../web/page/src/state/scopes.ts";
import { EXAMPLE } from "../../web/page/src/state/state.ts";
import {
  button,
  carried,
  clipboard,
  cpuProfileText,
  downloaded,
  drop,
  expect,
  field,
  headline,
  measuredProfileText,
  profileText,
  region,
  save,
  shell,
  shown,
  TIMINGS,
  test,
  unfold,
  visit,
} from "./fixtures.ts";

const COMMAND = "The same on the command line";

const model = (hidden_size: number): string =>
  JSON.stringify({
    hidden_size,
    intermediate_size: 2048,
    num_hidden_layers: 2,
    num_attention_heads: 8,
    vocab_size: 1024,
  });

test("what was said of one GPU or one file is cleared for the next, unless it comes with it", () => {
  const said = {
    sms: "120",
    clock_mhz: "900",
    workload_same_device: "true",
    versus_sms: "100",
    versus_name: "Cut",
  };
  const state = { ...EXAMPLE, ...said };
  expect(changed(state, { device: "l4" })).toEqual({ ...EXAMPLE, device: "l4" });
  expect(changed(state, { device: "", profile: "{}" })).toEqual({ ...EXAMPLE, device: "", profile: "{}" });
  expect(changed(state, { device: EXAMPLE.device, m: "1" })).toEqual({ ...state, m: "1" });
  expect(changed(state, { device: "l4", sms: "50" }).sms).toBe("50");
  expect(changed({ ...state, versus: "b200" }, { device: "l4" }).versus_sms).toBe("100");

  const sheet = { ...EXAMPLE, bridge_files: "first", bridge_arch: "gfx942" };
  const options = { bridge_dtype: "fp8", bridge_tp: "8" };
  expect(changed({ ...sheet, ...options }, { bridge_files: "next" })).toEqual({
    ...sheet,
    bridge_files: "next",
  });
});

test("overrides and a copy's edits stay with their GPU, where Back finds them @slow", async ({
  page,
  open,
}) => {
  await open({ view: "devices", sms: "120", versus_sms: "100" });
  await expect(region(page, "Answer")).toContainText("120 SMs");
  await field(page, "GPU").selectOption("l4");
  await expect(region(page, "Answer")).toContainText("58 SMs");
  await expect(field(page, "SMs")).toHaveValue("");
  await page.goBack();
  await expect(region(page, "Answer")).toContainText("120 SMs");
  await expect(field(page, "SMs")).toHaveValue("100");
  await drop(page, "lab.json", profileText());
  await expect(region(page, "Answer")).toContainText("96 SMs");
});

test("Rank and Accuracy each have their own type and family, in the address and in a link @slow", async ({
  page,
  open,
}) => {
  const command = page.getByRole("figure", { name: COMMAND }).first().locator("pre");
  const evaluate = "rooftile evaluate timings.csv --device h100-sxm";
  await open({ dtype: "fp8", family: "cutlass3", timings_name: "timings.csv", timings: TIMINGS });
  await visit(page, "Accuracy");
  await expect(command).toHaveText(evaluate);
  await unfold(page, "What the file leaves out");
  await field(page, "Type").selectOption("fp16");
  await page.reload();
  await expect(command).toHaveText(`${evaluate} --dtype fp16`);
  await button(page, "Share").click();
  await expect(page.getByText("Link copied")).toBeVisible();
  const link = await clipboard(page);
  await visit(page, "Rank");
  await expect(command).toContainText("--dtype fp8 --family cutlass3");
  await page.goto(link);
  await expect(command).toHaveText(`${evaluate} --dtype fp16`);
  await drop(page, "timings.csv", TIMINGS.replace(",151", ",152"));
  await expect(command).toHaveText(evaluate);

  // As release 0.1.0 wrote it.
  await open({
    view: "accuracy",
    dtype: "tf32",
    family: "cutlass2",
    timings_name: "timings.csv",
    timings: TIMINGS,
  });
  await expect(command).toHaveText(`${evaluate} --family cutlass2 --dtype tf32`);
});

test("a model keeps its options when it is opened again, and the next model has none @slow", async ({
  page,
  open,
}) => {
  const command = page.getByRole("figure", { name: COMMAND }).locator("pre");
  const expectOptions = async (): Promise<void> => {
    for (const option of ["--batch 48", "--tp 2", "--dtype fp8"]) await expect(command).toContainText(option);
  };
  await open({ view: "workload", workload_family: "library" });
  await drop(page, "config.json", model(1024));
  await field(page, "Batch").fill("48");
  await unfold(page, "More options");
  await field(page, "Tensor-parallel GPUs").fill("2");
  await field(page, "Type, if not given").selectOption("fp8");
  await expectOptions();

  const address = page.url();
  await drop(page, "config.json", model(1024));
  await expect(page).not.toHaveURL(address);
  await expectOptions();
  await expect.poll(() => carried(page)).toContain("1024");
  await page.reload();
  await expectOptions();

  await drop(page, "config.json", model(4096));
  await expect(command).toHaveText("rooftile workload config.json --device h100-sxm --family library");
});

test("Back finds the right one of two large files of one name @slow", async ({ page, open }) => {
  const large = (repeats: number): string =>
    TIMINGS + TIMINGS.slice(TIMINGS.indexOf("\n") + 1).repeat(repeats);
  await open({ view: "accuracy" });
  await drop(page, "timings.csv", large(500));
  await expect(region(page, "Your timings")).toContainText("2,004 timings");
  await drop(page, "timings.csv", large(600));
  await expect(region(page, "Your timings")).toContainText("2,404 timings");
  await page.goBack();
  await expect(region(page, "Your timings")).toContainText("2,004 timings");
});

test("in Bands, no edit starts from the preset before", async ({ page, open }) => {
  // The error keeps the last answer on the screen, as a slow plan would.
  await open({ view: "bands", bands_preset: "resnet-20" });
  await expect(field(page, "Channels of layer 1")).toHaveValue("16");
  await field(page, "Workers").fill("0");
  await expect(page.getByText("Out of date")).toBeVisible();
  await field(page, "Network").selectOption("vgg-16");
  await expect(field(page, "Channels of layer 1")).toHaveCount(0);
  await expect(button(page, "Add a layer")).toBeDisabled();
  await field(page, "Workers").fill("");
  await expect(field(page, "Channels of layer 1")).toHaveValue("64");
});

test("an edited preset has the workers of the profile in use, whichever came first @slow", async ({
  page,
  open,
}) => {
  const expectWorkers = (workers: number): Promise<void> =>
    expect(field(page, "Workers")).toHaveAttribute("placeholder", `${workers}`);
  const { workers } = JSON.parse(shell("rooftile bands --preset resnet-20 --json"));
  await open({ view: "bands", bands_preset: "resnet-20" });
  await field(page, "Channels of layer 1").fill("24");
  await expect(page.locator("pre")).toContainText("network.json");
  await expectWorkers(workers);
  await drop(page, "cpu.json", cpuProfileText(6));
  await expectWorkers(6);
  await field(page, "Channels of layer 1").fill("32");
  await drop(page, "cpu.json", cpuProfileText(3));
  await expectWorkers(3);

  await expect(button(page, "Copy")).toBeEnabled();
  save("profile.json", cpuProfileText(3));
  const folder = dirname(save("network.json", String(await downloaded(page, "network.json"))));
  await expect(headline(page)).toHaveText(
    JSON.parse(shell(`${await shown(page, COMMAND)} --json`, folder)).answer,
  );
  await field(page, "GPU").selectOption("l4");
  await expectWorkers(workers);
});

test("nothing that is out of date can be copied or saved @slow", async ({ page, open }) => {
  const takers = page.locator(".stale").getByRole("button", { name: /^(Copy|Download|profile\.json)/ });
  const expectNoneEnabled = async (): Promise<void> => {
    await expect(takers.first()).toBeDisabled();
    await expect(takers.and(page.locator(":enabled"))).toHaveCount(0);
  };
  await open({ config: "64x64x64", timings_name: "timings.csv", timings: TIMINGS });
  await unfold(page, "Beside the first");
  const copy = button(region(page, "Why not this config?"), "Copy");
  await expect(copy).toBeEnabled();
  await field(page, "Your config").fill("64x");
  await expect(region(page, "Why not this config?").getByRole("alert")).toBeVisible();
  await expect(copy).toBeDisabled();
  await field(page, "Your config").fill("64x64x32");
  await expect(copy).toBeEnabled();
  await field(page, "m").fill("0");
  await expectNoneEnabled();

  await visit(page, "Accuracy");
  await expect(region(page, "Your timings")).toContainText("4 timings");
  await unfold(page, "What the file leaves out");
  await field(page, "SMs").fill("0");
  await expectNoneEnabled();
});

test("two profiles side by side each have their own command and file", async ({ page, open }) => {
  await open({ view: "devices", device: "", profile: measuredProfileText(), versus_profile: profileText() });
  const card = region(page, "Side by side");
  await unfold(card, COMMAND);
  for (const [name, file] of [
    ["Invented H100", "profile.json"],
    ["Lab card µ", "other.json"],
  ] as const) {
    const figure = card.getByRole("figure", { name: `The ranking on ${name}` });
    const [download] = await Promise.all([page.waitForEvent("download"), button(figure, file).click()]);
    await download.saveAs(test.info().outputPath(download.suggestedFilename()));
    const ranking = JSON.parse(
      shell(`${await figure.locator("pre").innerText()} --json`, test.info().outputDir),
    );
    expect(ranking.device.name).toBe(name);
    await expect(region(page, `Top config on ${name}`)).toContainText(ranking.configs[0].text);
  }
});
