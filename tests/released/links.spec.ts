// Every release's links, opened in the present page.
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expect, region, test } from "../browser/fixtures.ts";
import { hostSite } from "../browser/site.ts";
import { inSandbox } from "../support/sandbox.ts";
import { filesOf, type Link, recordsOf, VERSIONS } from "./release.ts";

async function expectOpens(page: Page, site: string, { link, state, shows }: Link): Promise<void> {
  await page.goto(site + link);
  await expect(page).toHaveTitle(new RegExp(`^${state.view}`, "i"));
  await expect(page.getByRole("main").getByRole("heading").first()).toBeVisible();
  if (shows) {
    await expect(region(page, "Answer")).toBeVisible();
    await expect(page.getByRole("main")).toContainText(shows);
  }
  expect.soft(await page.getByRole("alert").allTextContents(), JSON.stringify(state)).toEqual([]);
}

for (const version of VERSIONS) {
  test(`${version}: links open their views, from its store and from its export brought up to date`, ({
    page,
  }) =>
    inSandbox(filesOf(version), async (sandbox) => {
      const links = recordsOf(version, "links");
      const site = await sandbox.serve("--data", "store");
      for (const link of links) await expectOpens(page, site, link);

      await sandbox.outputOf("rooftile store export export --data store");
      const host = await hostSite(join(sandbox.folder, "export"));
      try {
        for (const link of links.filter(({ link }) => link.startsWith("p/")))
          await expectOpens(page, host.url, link);
      } finally {
        host.close();
      }
    }));
}
