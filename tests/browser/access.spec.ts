import {
  button,
  clipboard,
  expect,
  expectAccessible,
  expectRanking,
  field,
  headline,
  region,
  TIMINGS,
  test,
  visit,
} from "./fixtures.ts";

for (const [colorScheme, width, tag] of [
  ["light", 1440, " @slow"],
  ["dark", 360, ""],
] as const) {
  test(`axe passes and nothing overflows: ${colorScheme}, ${width} wide${tag}`, async ({ page, open }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await open({
      config: "256x256x128 stages=8",
      tokens: "1,64,512",
      max_m: "200",
      timings: TIMINGS,
      timings_name: "t.csv",
    });
    await expect(page.locator(".chart svg")).toHaveCount(2);
    await expect(region(page, "Export").getByRole("table")).toBeVisible();
    for (const summary of await page.locator("summary").all()) await summary.click();
    await button(page, "Share").click();
    await expectAccessible(page);
    const [red = 0] = await page.evaluate(
      () => getComputedStyle(document.body).backgroundColor.match(/\d+/g) ?? [],
    );
    expect(Number(red) < 128).toBe(colorScheme === "dark");

    await field(page, "m").fill("0");
    await expect(page.getByText("Out of date")).toBeVisible();
    await expectAccessible(page);

    await visit(page, "Accuracy");
    await expect(region(page, "Your timings").locator(".chart svg")).toBeVisible();
    await expectAccessible(page);
  });
}

test("on a phone, the answer is on the first screen", async ({ page, open }) => {
  await page.setViewportSize({ width: 375, height: 667 });
  await open();
  await expect(headline(page)).toBeInViewport({ ratio: 1 });
});

test("the keyboard alone types a shape, reads a term, chooses a row and copies @slow", async ({
  page,
  open,
}) => {
  await open();
  await field(page, "m").waitFor();
  const tabTo = async (selector: string): Promise<void> => {
    for (let presses = 0; presses < 200; presses++) {
      await page.keyboard.press("Tab");
      if (await page.evaluate((wanted) => document.activeElement?.matches(wanted), selector)) return;
    }
    throw new Error(`Tab never reached ${selector}.`);
  };
  await tabTo("#m");
  for (const size of ["512", "1024", "8192"]) {
    await page.keyboard.type(size);
    await page.keyboard.press("Tab");
  }
  const { configs, command } = await expectRanking(page, "512x1024x8192 --device h100-sxm");

  await tabTo("[data-term=correction]");
  await expect(page.getByRole("tooltip")).toContainText("bounded");
  await expect(page.locator(":focus")).toHaveAccessibleDescription(/bounded/);
  await page.keyboard.press("Escape");
  await expect(page.getByRole("tooltip")).toHaveCount(0);

  await tabTo("input[name=chosen]");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  await expect(region(page, `#3 · ${configs[2]?.text}`)).toBeVisible();

  await tabTo(".code button");
  await page.keyboard.press("Enter");
  await expect.poll(() => clipboard(page)).toBe(command);
});

test("with text at 200%, charts grow with it and a phone's page does not scroll sideways", async ({
  page,
  open,
}) => {
  await open();
  const label = page.getByRole("img", { name: "Roofline" }).getByText("FLOP/byte");
  const heightOfLabel = async (): Promise<number> => (await label.boundingBox())?.height ?? 0;
  const usual = await heightOfLabel();
  const session = await page.context().newCDPSession(page);
  try {
    await session.send("Page.setFontSizes", { fontSizes: { standard: 32 } });
    await expect.poll(heightOfLabel).toBeGreaterThan(1.7 * usual);
    await page.setViewportSize({ width: 390, height: 800 });
    await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBe(0);
  } finally {
    await session.send("Page.setFontSizes", { fontSizes: { standard: 16 } }); // The next test gets this page.
    await session.detach();
  }
});
