import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import type { Profile } from "@rooftile/wasm";
import { readLink, writeLink } from "../../web/page/src/state/link.ts";
import { EXAMPLE } from "../../web/page/src/state/state.ts";
import {
  button,
  clipboard,
  expect,
  expectAccessible,
  expectRanking,
  field,
  headline,
  measuredProfileText,
  nativeRanking,
  paste,
  region,
  save,
  shell,
  TIMINGS,
  visit,
} from "./fixtures.ts";
import { type Server, test } from "./server.ts";
import { hostSite } from "./site.ts";

const SHAPE = `${EXAMPLE.m}x${EXAMPLE.n}x${EXAMPLE.k}`;
const WITH_PROFILE = { ...EXAMPLE, device: "", profile: measuredProfileText() };

const lastLine = (text: string): string => text.trim().split("\n").at(-1) ?? "";
const upload = ({ url }: Server): string =>
  lastLine(shell(`rooftile upload '${save("card.json", WITH_PROFILE.profile)}' --to ${url}`));
const sharing = (page: Page) => page.getByRole("status", { name: "Sharing" });

// Requests that carry anything of the user's.
function watchSending(page: Page): string[] {
  const sent: string[] = [];
  page.on("request", (request) => request.method() !== "GET" && sent.push(request.url()));
  return sent;
}

test("a real CPU probe is uploaded, and its link opens in a clean browser @slow", async ({ page, serve }) => {
  const { url } = await serve();
  const file = save("cpu.json", "");
  const cache = join(test.info().outputDir, "cache");
  const link = lastLine(
    shell(`ROOFTILE_CACHE_DIR='${cache}' rooftile probe --backend cpu --quick -o '${file}' --upload ${url}`),
  );
  const { device, measurements }: Profile = JSON.parse(readFileSync(file, "utf8"));

  await page.goto(link);
  await expect(headline(page)).toContainText(`${device.name} reached`);
  await expect(region(page, "Memory").locator("svg circle")).toHaveCount(
    measurements.filter(({ kind, status }) => kind === "memory" && status === "ok").length,
  );
  await expect(region(page, "Peaks").getByRole("row", { name: "fp32 vector" })).toContainText("FLOP/s");
  for (const { reason = "" } of measurements.filter(({ status }) => status === "unsupported")) {
    await expect(region(page, "Not measured")).toContainText(reason);
  }
  const { answer } = JSON.parse(
    shell(`rooftile bound --device '${link}' --flops 1.37e11 --bytes 1e8 --json`),
  );
  await expect(region(page, "When to stop tuning")).toContainText(answer);
  await expect(page.getByRole("alert")).toHaveCount(0);
  await expectAccessible(page);

  await visit(page, "Rank");
  await expect(page.getByRole("alert")).toContainText(`Rank needs a GPU${device.name} is a CPU`);
  await field(page, "GPU").selectOption("b200");
  await expectRanking(page, `${SHAPE} --device b200`);
});

test("a GPU's link ranks as the command line does, and keeps its profile through edits @slow", async ({
  page,
  serve,
}) => {
  const server = await serve();
  const link = upload(server);
  await page.goto(link);
  const { configs } = await expectRanking(page, `${SHAPE} --device ${link}`);
  expect(configs).toEqual(
    nativeRanking(`${SHAPE} --device '${save("card.json", WITH_PROFILE.profile)}'`).configs,
  );
  expect(configs[0].predicted_us).toBeGreaterThan(
    1.1 * nativeRanking(`${SHAPE} --device h100-sxm`).configs[0].predicted_us,
  );
  await expect(page.locator(".chart svg")).toHaveCount(2);

  await field(page, "m").fill("300");
  await page.reload();
  await expectRanking(page, `300x14336x4096 --device ${link}`);
  expect(page.url().length).toBeLessThan(250);

  await field(page, "GPU").selectOption("l40s");
  expect(new URL(page.url()).search).toBe("");
  await page.reload();
  await expectRanking(page, "300x14336x4096 --device l40s");
  await page.goBack();
  await expectRanking(page, `300x14336x4096 --device ${link}`);
});

test("Share sends nothing until asked, and both its links open the same view @slow", async ({
  page,
  serve,
  browser,
}) => {
  const { url } = await serve();
  const sent = watchSending(page);
  await page.goto(url + writeLink({ ...WITH_PROFILE, m: "777", sms: "100" }));
  await button(page, "Share").click();
  await expect(sharing(page)).toContainText(
    "can read your whole device profile, the problem, and your options.It does not hold anything from the other views.",
  );
  await expect(sharing(page)).toContainText(
    "Its operator and anyone who has the link can then read the profile",
  );
  const full = await clipboard(page);
  expect(sent).toEqual([]);

  await button(page, "Upload and copy a short link").click();
  await expect(sharing(page)).toContainText("The profile is stored on");
  const short = await clipboard(page);
  expect(short).toMatch(/\/p\/[0-9a-f]{32}#1\.[\w-]{1,150}$/);
  expect(sent).toEqual([`${url}api/v1/profiles`]);
  await button(page, "Copy a link that needs no server").click();
  await expect.poll(() => clipboard(page)).toBe(full);

  for (const link of [short, full]) {
    const clean = await browser.newPage();
    await clean.goto(link);
    const { device } = await expectRanking(clean, `777x14336x4096 --device '${link}'`);
    expect(device.sms).toBe(100);
    await clean.close();
  }
});

test("Share offers no short link to a profile that the server has removed @slow", async ({ page, serve }) => {
  const server = await serve();
  const link = upload(server);
  await page.goto(link);
  await button(page, "Share").click();
  await expect(field(page, "Link")).toHaveValue(new RegExp(`^${link}#`));

  shell(`rooftile store remove '${link}' --data '${server.data}'`);
  await button(page, "Share").click();
  await expect(sharing(page)).toContainText("has removed the profile");
  await expect(button(page, "Copy the short link")).toHaveCount(0);
  for (const address of [await clipboard(page), page.url()])
    expect(readLink(new URL(address).hash)).toHaveProperty(
      "state.profile",
      expect.stringContaining("Invented H100"),
    );
  await button(page, "Upload and copy a short link").click();
  await expect(field(page, "Link")).toHaveValue(new RegExp(`^${link}#`));
});

test("a server that wants a token gets the profile only with one, which is kept nowhere @slow", async ({
  page,
  serve,
}) => {
  const token = "a-token-for-this-test-alone";
  const { url } = await serve(token);
  const sent = watchSending(page);
  await page.goto(url + writeLink(WITH_PROFILE));
  await button(page, "Share").click();
  await button(page, "Upload and copy a short link").click();
  await expect(field(page, "Upload token")).toBeFocused();
  expect(sent).toEqual([]);
  await expectAccessible(page);

  await page.keyboard.type("wrong\n");
  await expect(sharing(page).getByRole("alert")).toContainText("refused that token");
  await field(page, "Upload token").fill(token);
  await page.keyboard.press("Enter");
  await expect(field(page, "Link")).toHaveValue(/\/p\/[0-9a-f]{32}#/);
  expect(
    await page.evaluate(() => JSON.stringify([localStorage, sessionStorage, location.href])),
  ).not.toContain(token);
});

test("a static export opens stored links, and takes no uploads @slow", async ({ page, serve }) => {
  const server = await serve();
  const link = upload(server);
  const folder = join(test.info().outputDir, "public");
  shell(`rooftile store export '${folder}' --data '${server.data}'`);
  const host = await hostSite(folder);
  try {
    const sent = watchSending(page);
    const exported = link.replace(server.url, host.url);
    for (const [address, title] of [
      [exported.slice(0, -5), "cut off"],
      [`${host.url}p/${"0".repeat(32)}`, "unknown to the server"],
    ] as const) {
      await page.goto(address, { waitUntil: "commit" });
      await expect(page.getByRole("alert").getByRole("heading")).toContainText(title);
    }
    for (const [ending, m] of [
      ["", "32"],
      ["/", "64"],
    ] as const) {
      await page.goto(exported + ending + writeLink({ ...EXAMPLE, device: "", m }), { waitUntil: "commit" });
      await expectRanking(page, `${m}x14336x4096 --device ${link}`);
    }
    await paste(page, WITH_PROFILE.profile.replace("Invented H100", "Another"));
    await expect(field(page, "GPU").locator(":checked")).toHaveText("Profile: Another");
    await button(page, "Share").click();
    await button(page, "Upload and copy a short link").click();
    await expect(sharing(page).getByRole("alert")).toContainText("takes no uploads, so nothing was sent");
    expect(sent).toEqual([]);
  } finally {
    host.close();
  }
});

test("a mistyped path gets a page that leads back, on the server and on a static host @slow", async ({
  page,
  serve,
}) => {
  const server = await serve();
  const host = await hostSite();
  const policy = (await fetch(server.url)).headers.get("content-security-policy") ?? "";
  await page.route(`${host.url}**`, async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, headers: { ...response.headers(), "content-security-policy": policy } });
  });
  try {
    for (const site of [server.url, host.url]) {
      for (const [path, colorScheme, background] of [
        ["rnak", "light", "rgb(255, 255, 255)"],
        ["docs/%3Cb%3Etypo/page", "dark", "rgb(23, 26, 33)"],
      ] as const) {
        await page.emulateMedia({ colorScheme });
        expect((await page.goto(site + path))?.status()).toBe(404);
        await expect(page.locator("body")).toHaveCSS("background-color", background);
        await expect(page.getByRole("link", { name: "Open Rooftile" })).toHaveJSProperty("href", site);
        expect(await page.content()).not.toContain("typo");
      }
    }
  } finally {
    await page.unrouteAll({ behavior: "ignoreErrors" });
    host.close();
  }
});

test("a cut-off, unknown, newer or unreachable link says which, and names no GPU @slow", async ({
  page,
  serve,
}) => {
  const server = await serve();
  const link = upload(server);
  const state = writeLink({ ...EXAMPLE, device: "" });
  const newer = WITH_PROFILE.profile.replace('"schema_version":1', '"schema_version":2');
  const expectFault = async (address: string, title: string): Promise<void> => {
    await page.goto("about:blank");
    await page.goto(address);
    await expect(page.getByRole("alert").getByRole("heading")).toContainText(title);
    await expect(field(page, "GPU")).toHaveCount(0);
  };
  await expectFault(link.slice(0, -5), "cut off");
  await expectFault(link + state.slice(0, -20), "cut off");
  await expectFault(server.url + writeLink(WITH_PROFILE).slice(0, 2000), "cut off");
  await expectFault(`${link}x`, "altered");
  await expectFault(`${server.url}p/${"0".repeat(32)}${state}`, "unknown to the server");
  await expectFault(link + state.replace("#1.", "#2."), "newer Rooftile");
  await expectFault(server.url + writeLink({ ...WITH_PROFILE, profile: newer }), "newer Rooftile");
  await page.route("**/api/v1/profiles/*", (route) => route.fulfill({ body: newer }));
  await expectFault(link, "newer Rooftile");
  await page.route("**/api/v1/profiles/*", (route) => route.abort());
  await expectFault(link, "could not be fetched");
  await page.unrouteAll();
  await button(page, "Try again").click();
  await expectRanking(page, `${SHAPE} --device ${link}`);
});

test("every cut of a link is called a cut", () => {
  const link = writeLink({ ...WITH_PROFILE, profile: WITH_PROFILE.profile.slice(0, 600) });
  for (let end = 2; end < link.length; end++) {
    expect(readLink(link.slice(0, end)), `${end} of ${link.length}`).toEqual({ fault: "broken", cut: true });
  }
});

test("a link loads its profile from the field or a paste, and another server's is offered there", async ({
  page,
  serve,
}) => {
  const [here, there] = [await serve(), await serve()];
  await page.goto(here.url + writeLink({ ...EXAMPLE, view: "devices" }));
  const elsewhere = upload(there);
  await field(page, "Link to a profile").fill(elsewhere);
  await button(page, "Load").click();
  await expect(page.getByRole("link", { name: "Open it there" })).toHaveAttribute("href", elsewhere);
  await field(page, "Link to a profile").fill(upload(here));
  await button(page, "Load").click();
  await expect(region(page, "Answer")).toContainText("Invented H100 reached");

  await paste(page, there.url + writeLink({ ...EXAMPLE, device: "mi300x", m: "96" }));
  await expectRanking(page, "96x14336x4096 --device mi300x");
});

test("a shared link leaves out what other views hold", async ({ page, open }) => {
  await open({ timings: TIMINGS, timings_name: "private.csv", bound_flops: "5" });
  await button(page, "Share").click();
  await expect(sharing(page)).toContainText("Link copied");
  expect(readLink(new URL(await clipboard(page)).hash)).toEqual({ state: EXAMPLE });
});
