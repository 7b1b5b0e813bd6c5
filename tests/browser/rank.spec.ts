import {
  button,
  column,
  EXAMPLE_ARGS,
  expect,
  expectRanking,
  field,
  microseconds,
  nativeRanking,
  paste,
  region,
  shell,
  test,
  unfold,
} from "./fixtures.ts";

test("it opens on an example, and ranks again on every keystroke", async ({ page, open }) => {
  await open();
  const [best] = (await expectRanking(page, EXAMPLE_ARGS)).configs;
  expect(best.rests_on).toBe("this_gpu");
  await expect(region(page, "Answer").locator(".trust .badge")).toHaveText("Timed on this GPU");
  await expect(region(page, "Answer")).toContainText(/80% range [\d.]+ to [\d.]+/);

  await field(page, "m").selectText();
  for (const m of ["7", "76", "768"]) {
    await page.keyboard.press(m.slice(-1));
    await expectRanking(page, `${m}x14336x4096 --device h100-sxm`);
  }
  await field(page, "GPU").selectOption("mi300x");
  await field(page, "Type").selectOption("fp16");
  await field(page, "Kernel family").selectOption("tensile");
  await expectRanking(page, "768x14336x4096 --device mi300x --dtype fp16 --family tensile");
  await expect(region(page, "Answer").locator(".trust .badge")).toHaveText("Physics alone");
});

test("a pasted shape fills all three sizes, and a pasted number only its own", async ({ page, open }) => {
  await open();
  await field(page, "n").selectText();
  await paste(page, "4096x1024x512");
  await expectRanking(page, "4096x1024x512 --device h100-sxm");
  await field(page, "m").selectText();
  await paste(page, "1,048,576");
  await expectRanking(page, "1048576x1024x512 --device h100-sxm");
  await paste(page, " (64, 128, 256)\n");
  await expectRanking(page, "64x128x256 --device h100-sxm");
});

test("every folded option reaches the core, and the command shown gives the same ranking @slow", async ({
  page,
  open,
}) => {
  await open();
  for (const title of ["Problem", "Quantisation", "Ranking", "Your kernel", "GPU overrides"])
    await unfold(page, title);
  const typed = [
    ["Batch", "batch", "2"],
    ["Groups", "groups", "4"],
    ["Pins", "pin", "block_k=64"],
    ["Rows", "top", "4"],
    ["Triton release", "triton-release", "3.5"],
    ["Reserved shared bytes", "reserved-shared-bytes", "8192"],
    ["SMs", "sms", "120"],
    ["Clock, MHz", "clock-mhz", "1500"],
    ["DRAM, GB/s", "dram-gbps", "2400"],
  ] as const;
  const picked = [
    ["Layout", "layout", "rr"],
    ["Type of B", "b-dtype", "fp8"],
    ["Accumulator", "acc-dtype", "fp32"],
    ["Type of C", "out-dtype", "fp32"],
    ["Block scales", "scales", "block"],
    ["Triton kernel form", "form", "persistent"],
    ["Sizes divide by 16", "divisible-by-16", "true"],
  ] as const;
  for (const [label, , value] of typed) await field(page, label).fill(value);
  for (const [label, , value] of picked) await field(page, label).selectOption(value);
  await field(page, "Accumulate into C").check();
  await field(page, "Portfolio").uncheck();

  const options = [...typed, ...picked].map(([, flag, value]) => `--${flag} ${value}`).join(" ");
  const args = `${EXAMPLE_ARGS} ${options} --accumulate --no-portfolio`;
  const ranking = await expectRanking(page, args);
  const shown = await region(page, "Ranking").locator("pre").textContent();
  expect(JSON.parse(shell(`${shown} --json`))).toEqual(ranking);

  await field(page, "Model").selectOption("closed-form");
  await expectRanking(page, `${args} --model closed-form`);
  await expect(page.getByRole("button", { name: "Cycles per block" })).toBeVisible();

  await expect(page.locator("summary", { hasText: "GPU overrides" })).toContainText("3 set");
  for (const reset of await button(page, "Reset these").all()) await reset.click();
  await expectRanking(page, EXAMPLE_ARGS);
});

test("a quantisation is chosen by its name, in a link or in the form @slow", async ({ page, open }) => {
  await open({ device: "b200", m: "16", dtype: "awq" });
  const args = "16x14336x4096 --device b200";
  await unfold(page, "Quantisation");
  await expect(field(page, "Zero points")).toBeChecked();
  await field(page, "Group size").fill("64");
  await expectRanking(page, `${args} --dtype awq --group-size 64`);
  await expect(region(page, "Answer")).toContainText("groups of 64 with zero points");

  await field(page, "Group size").fill("");
  await field(page, "Type").selectOption("nvfp4");
  await field(page, "Quantise activations").check();
  await unfold(page, "Problem");
  await field(page, "Copies in a timing loop").fill("6");
  const nvfp4 = `${args} --dtype nvfp4 --quantises-a --copies 6`;
  await expectRanking(page, nvfp4);
  await expect(region(page, "Answer")).toContainText("CUTLASS 3");
  await field(page, "Kernel family").selectOption("triton");
  await expectRanking(page, `${nvfp4} --family triton`);
});

test("the table sorts by a column, both ways @slow", async ({ page, open }) => {
  await open({ top: "25" });
  const { configs } = await expectRanking(page, `${EXAMPLE_ARGS} --top 25`);
  const rising = configs.map((config) => config.stages).sort((a, b) => a - b);
  const heading = page.getByRole("columnheader", { name: "Stages" });
  await heading.getByRole("button").click();
  await expect(column(page, "stages")).toHaveText(rising.map(String));
  await heading.getByRole("button").click();
  await expect(column(page, "stages")).toHaveText(rising.toReversed().map(String));
  await expect(heading).toHaveAttribute("aria-sort", "descending");
});

test("a chosen row has its breakdown, waves, roofline and fit, and another beside it @slow", async ({
  page,
  open,
}) => {
  await open();
  const { configs } = await expectRanking(page, EXAMPLE_ARGS);
  const [third, fifth] = [configs[2], configs[4]];
  if (!third || !fifth) throw new Error("The example has too few configs.");
  await column(page, "tile").nth(2).click();

  const chosen = region(page, `#3 · ${third.text}`);
  const shownUs = async (term: string): Promise<number> => {
    const text = await chosen.getByRole("row", { name: term }).locator("td").textContent();
    return Number(text?.replace("−", "-"));
  };
  expect(Math.abs((await shownUs("Matrix units")) - third.breakdown.matrix_us)).toBeLessThanOrEqual(0.5);
  expect(Math.abs((await shownUs("Learned correction")) - third.breakdown.correction_us)).toBeLessThanOrEqual(
    0.5,
  );
  await expect(chosen).toContainText(third.why);
  await expect(chosen).toContainText(third.fit_reason, { ignoreCase: true });
  await expect(chosen.locator(".waves figure").last()).toContainText(`Wave ${third.waves.count}`);
  await expect(chosen.getByRole("img", { name: "Roofline" }).locator("circle")).toHaveCount(1);

  await field(page, "Compare with #5").check();
  const pair = region(page, "Side by side");
  await expect(pair.getByRole("row", { name: "Stages" }).locator("td")).toHaveText([
    `${third.stages}`,
    `${fifth.stages}`,
  ]);
  await expect(pair).toContainText(fifth.why);
});

test("the sweep shows the chosen config's wave cliffs @slow", async ({ page, open }) => {
  const args =
    "--device h100-sxm --pin block_m=128,block_n=256,block_k=64,stages=4,warps=8,split_k=1,group_m=8";
  await open({ m: "1024", n: "4096", pins: args.split(" ").at(-1) });
  const sweep = region(page, "Time as m grows");
  await field(page, "Up to m").fill("3000");
  await unfold(sweep, "As a table");
  await expect(sweep.getByRole("row").last()).toContainText("3,000");
  // 16 tiles across and 132 SMs: a ninth row of tiles needs a second wave, and a seventeenth a third.
  for (const [m, waves] of [
    [1024, 1],
    [1025, 2],
    [2048, 2],
    [2049, 3],
  ] as const) {
    const row = sweep.getByRole("row", { name: new RegExp(`^${m.toLocaleString("en")} `) });
    const [, , chosen = "", count] = await row.locator("td").allTextContents();
    expect(count).toBe(`${waves}`);
    expect(
      microseconds(chosen) / nativeRanking(`${m}x4096x4096 ${args}`).configs[0].predicted_us,
    ).toBeCloseTo(1, 2);
  }
  await expect(sweep.locator(".cliffs line")).toHaveCount(2);
});

test("why not: a slower config, one that cannot launch, and a typing slip", async ({ page, open }) => {
  await open();
  const card = region(page, "Why not this config?");
  for (const [config, verdict] of [
    ["32x32x32 stages=2", "fits"],
    ["256x256x128 stages=8", "fails"],
  ] as const) {
    await field(page, "Your config").fill(config);
    const native = JSON.parse(shell(`rooftile rank ${EXAMPLE_ARGS} --why-not '${config}' --json`));
    await expect(card).toContainText(native.answer);
    await expect(card.locator(".fit .badge")).toHaveText(verdict);
  }
  await field(page, "Your config").fill("stagez=3");
  await expect(field(page, "Your config")).toHaveAccessibleDescription(/stagez/);
});

test("a library has a time and a range, and no tile", async ({ page, open }) => {
  await open();
  await field(page, "Kernel family").selectOption("library");
  const ranking = nativeRanking(`${EXAMPLE_ARGS} --family library`);
  await expect(region(page, "Answer")).toContainText(ranking.answer);
  await expect(region(page, "Time as m grows").locator("svg path").first()).toBeAttached();
  await expect(page.getByRole("main")).not.toContainText(/\bnull\b|NaN|undefined|Ranked|candidates/);
  await expect(region(page, "Export")).toHaveCount(0);
});

test("the table marks DeepGEMM's own pick, even beyond the rows asked for", async ({ page, open }) => {
  await open({
    family: "deepgemm",
    device: "b200",
    m: "512",
    n: "7168",
    k: "2048",
    pins: "block_n=16",
    top: "1",
  });
  await expect(region(page, "Answer")).toContainText("DeepGEMM itself would launch 128x224x");
  await expect(column(page, "tile")).toHaveCount(2);
  await expect(column(page, "tile").last()).toContainText("DeepGEMM's pick");
});
