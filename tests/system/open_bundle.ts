// For package_check.py: serves the page in a folder with Vite, in each way that is named ("bundle",
// "development"), and prints what Chromium finds in its <output>.
import { chromium } from "@playwright/test";
import { build, createServer, type InlineConfig, preview } from "vite";
import { chromiumOptions } from "../browser/site.ts";

const address = { host: "127.0.0.1", port: 0 };
const config: InlineConfig = { root: process.argv[2], logLevel: "error", server: address, preview: address };
const browser = await chromium.launch(chromiumOptions());
for (const way of process.argv.slice(3)) {
  if (way === "bundle") await build(config);
  const server = way === "bundle" ? await preview(config) : await (await createServer(config)).listen();
  const page = await browser.newPage();
  page.on("pageerror", (error) => console.error(error));
  await page.goto(server.resolvedUrls?.local[0] ?? "");
  console.log(await page.locator("output:not(:empty)").textContent({ timeout: 120_000 }));
  await server.close();
}
await browser.close();
