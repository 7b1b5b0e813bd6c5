import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { EXAMPLE_ARGS, expect, expectRanking, region, shell, visit } from "./fixtures.ts";
import { test } from "./server.ts";
import { SITE } from "./site.ts";

test("the first ranking, charts and all, is under 1 MB gzipped and leaves other views alone", async ({
  page,
  open,
  host,
}) => {
  await open();
  await expect(page.locator(".chart svg")).toHaveCount(2);
  await expect(region(page, "Export").locator(".code.file")).toBeVisible();
  const bytes = host.served.reduce((sum, path) => sum + gzipSync(readFileSync(join(SITE, path))).length, 0);
  console.log(`The first ranking downloads ${bytes} bytes gzipped, in ${host.served.length} requests.`);
  expect(bytes).toBeLessThan(1_000_000);
  expect(host.served.filter((path) => path.endsWith(".wasm"))).toHaveLength(1);
  expect(host.served.join()).not.toContain("Accuracy");

  await visit(page, "Accuracy");
  await expect.poll(() => host.served.join()).toContain("Accuracy");
});

test("the footer has the program's version, and its links and the manual's lead somewhere", async ({
  page,
  open,
}) => {
  await open({ view: "bridge" });
  const [version = "none"] = /\d+\.\d+\.\d+/.exec(shell("rooftile --version")) ?? [];
  await expect(page.locator("footer")).toContainText(`Rooftile ${version}`);
  const links = await page
    .locator("footer a")
    .evaluateAll((all) => all.map((link) => link.getAttribute("href") ?? ""));
  expect(links).toContain("docs/credits.html");
  for (const name of globSync(["manual.html", "docs/**/*.html"], { cwd: SITE })) {
    for (const [, link = ""] of readFileSync(join(SITE, name), "utf8").matchAll(
      /<\w+ [^>]*?(?:href|src)="([^":]+)"/g,
    ))
      links.push(link.startsWith("#") ? name + link : join(dirname(name), link));
  }
  const leadsNowhere = (link: string): boolean => {
    const [path = "", anchor] = link.split("#");
    return (
      !existsSync(join(SITE, path)) ||
      (!!anchor && !readFileSync(join(SITE, path), "utf8").includes(`id="${anchor}"`))
    );
  };
  expect([...new Set(links)].filter(leadsNowhere)).toEqual([]);
});

test("rooftile serve gives the page", async ({ page, serve }) => {
  await page.goto((await serve()).url);
  await expectRanking(page, EXAMPLE_ARGS);
  await expect(page.locator(".chart svg")).toHaveCount(2);
});
