// One short visit in Firefox, to the real server and under its security policy. Chromium runs the other tests.
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { EXAMPLES } from "../docs/pages.ts";
import { inSandbox, type Sandbox } from "../support/sandbox.ts";
import { type Firefox, inFirefox } from "./firefox.ts";

const HEADLINE = ".answer .headline";

// As WebDriver spells the key.
const BACKSPACE = "\uE003";

async function tour(firefox: Firefox, sandbox: Sandbox): Promise<void> {
  const textsOf = (selector: string) => expect.poll(() => firefox.texts(selector), selector);
  const shows = (selector: string) => textsOf(selector).not.toEqual([]);
  const choose = (name: string) => firefox.type("#file-chooser", join(sandbox.folder, name));

  // The page's answer is the program's, and no part of it has failed or is still at work.
  async function expectAnswer(args: string): Promise<void> {
    const { answer } = JSON.parse(await sandbox.outputOf(`rooftile ${args} --json`));
    await textsOf(HEADLINE).toEqual([answer]);
    await expectSettled();
  }

  async function expectSettled(): Promise<void> {
    await textsOf('[aria-busy="true"], .progress, .chart:empty').toEqual([]);
    expect(await firefox.texts('[role="alert"], .dead-end')).toEqual([]);
    expect(firefox.errors).toEqual([]);
  }

  await test.step("it ranks, and ranks again as a size is typed", async () => {
    await firefox.send("url", { url: await sandbox.serve("--data", "store") });
    await expectAnswer("rank 2048x14336x4096 --device h100-sxm");
    await firefox.type("#m", `${BACKSPACE.repeat(4)}96`);
    await expectAnswer("rank 96x14336x4096 --device h100-sxm");
    await shows(".sweep .chart svg");
  });

  await test.step("a shared link opens the same ranking in a new tab", async () => {
    await firefox.click(".masthead .primary");
    await textsOf(".share strong").toEqual(["Link copied"]);
    const url = await firefox.evaluate(() => document.querySelector<HTMLInputElement>(".share input")?.value);
    await firefox.send("window", await firefox.send<{ handle: string }>("window/new"));
    await firefox.send("url", { url });
    await expectAnswer("rank 96x14336x4096 --device h100-sxm");
  });

  await test.step("chosen files open in Workload and Diagnose, gzipped too", async () => {
    await choose("config.json");
    await expectAnswer("workload config.json --device h100-sxm");
    await sandbox.outputOf("gzip before.txt");
    await choose("before.txt.gz");
    await expectAnswer("diagnose before.txt.gz");
  });

  await test.step("Devices shows the profile of an uploaded link", async () => {
    const site = await firefox.evaluate(() => location.origin);
    const uploaded = await sandbox.outputOf(`rooftile upload my-card.json --to ${site}`);
    await firefox.send("url", { url: /http\S+\/p\/\w+/.exec(uploaded)?.[0] });
    await expectAnswer("rank 2048x14336x4096 --device my-card.json");
    await firefox.click(".tabs > a:nth-of-type(4)");
    await textsOf(".answer").toEqual([
      expect.stringContaining(JSON.parse(sandbox.read("my-card.json")).device.name),
    ]);
    await expectSettled();
  });

  await test.step("the menu's views each give an answer", async () => {
    for (const [index, title] of ["Bridge", "Bands", "Accuracy"].entries()) {
      await firefox.click(".more-views button");
      await firefox.click(`.more-views li:nth-child(${index + 1}) a`);
      await textsOf("title").toEqual([`${title} · Rooftile`]);
      if (title === "Bridge") await choose("sheet.csv");
      await shows(HEADLINE);
      await expectSettled();
    }
  });

  await test.step("an error would have been seen", async () => {
    await firefox.evaluate(() => console.error("On purpose."));
    await expect.poll(() => firefox.errors).toEqual(["On purpose."]);
  });
}

test("Firefox ranks, opens links, reads files and shows every view", () =>
  inSandbox(EXAMPLES, (sandbox) => inFirefox((firefox) => tour(firefox, sandbox))));
