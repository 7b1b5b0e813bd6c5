import { truncateSync, writeFileSync } from "node:fs";
import { deflateSync, gzipSync } from "node:zlib";
import type { Page } from "@playwright/test";
import { readLink } from "../../web/page/src/state/link.ts";
import { button, drop, expect, field, paste, profileText, region, save, test } from "./fixtures.ts";

const MIB = 2 ** 20;
const STATISTICS = `Name,Calls,TotalDurationNs\n${"copy,1,9000\n".repeat(MIB / 8)}`;

const padded = (text: string, bytes: number): string => text + " ".repeat(bytes - Buffer.byteLength(text));

// No module may grow past this, as on a machine with little memory.
const CAP_MIB = 64;
test.use({
  launchOptions: [
    async ({ launchOptions }, use) =>
      use({
        ...launchOptions,
        args: [...(launchOptions.args ?? []), `--js-flags=--wasm-max-mem-pages=${CAP_MIB * 16}`],
      }),
    { scope: "worker" },
  ],
});

const choose = (page: Page, path: string): Promise<void> => page.locator("#file-chooser").setInputFiles(path);

test("a file over 512 MiB is refused from its size, and gzip before it is parsed @slow", async ({
  page,
  open,
}) => {
  await open({ view: "diagnose" });
  // The rest is NUL bytes, which would be refused as no text if they were read.
  const plain = save("plain.csv", STATISTICS);
  truncateSync(plain, 512 * MIB + 1);
  await choose(page, plain);
  await expect(page.getByRole("alert")).toContainText(/plain\.csv.*limit of 512 MiB/);

  const full = save("full.csv", STATISTICS);
  truncateSync(full, 512 * MIB);
  await choose(page, full);
  await expect(page.getByRole("alert")).toContainText(/full\.csv.*NUL bytes/);

  const bomb = save("bomb.gz", "");
  const zeros = gzipSync(Buffer.alloc(8 * MIB));
  writeFileSync(bomb, Buffer.concat([gzipSync(STATISTICS), ...Array(64).fill(zeros)]));
  await choose(page, bomb);
  await expect(page.getByRole("alert")).toContainText(/bomb\.gz.*limit of 512 MiB/);
});

test("a profile may be 1 MiB and 64 levels deep, and a size 2^31 - 1 @slow", async ({ page, open }) => {
  await open();
  await field(page, "m").fill("2147483648");
  await expect(page.getByRole("main")).toContainText("over the limit of 2,147,483,647");
  await field(page, "m").fill("2147483647");
  await expect(region(page, "Answer")).toContainText("2147483647x");

  await paste(page, padded(profileText(), MIB + 1));
  await expect(page.getByRole("alert")).toContainText("limit of 1 MiB");
  await drop(page, "deep.json", profileText().replace("{", `{"more": ${"[".repeat(64)}${"]".repeat(64)},`));
  await expect(page.getByRole("alert")).toContainText("limit of 64 levels");
  await drop(page, "full.json", padded(profileText(), MIB));
  await expect(field(page, "GPU").locator(":checked")).toHaveText("Profile: Lab card µ");
});

test("a link may unpack to 4 MiB, and fetch a profile of 1 MiB @slow", async ({ page, host }) => {
  const fragment = (bytes: number): string =>
    `#1.${deflateSync(padded('{"view":"rank","device":"b200"}', bytes)).toString("base64url")}`;
  expect(readLink(fragment(4 * MIB))).toHaveProperty("state.device", "b200");
  await page.goto(host.url + fragment(4 * MIB + 1));
  await expect(page.getByRole("alert")).toContainText("limit of 4 MiB");

  let bytes = MIB + 1;
  await page.route("**/api/v1/profiles/*", (route) => route.fulfill({ body: padded(profileText(), bytes) }));
  await page.goto(`${host.url}?p=${"a".repeat(32)}`);
  await expect(page.getByRole("alert")).toContainText("1 MiB for a profile");
  bytes = MIB;
  await page.reload();
  await expect(field(page, "GPU").locator(":checked")).toHaveText("Profile: Lab card µ");
});

test("a worker that runs out of memory says so, and the next file is read", async ({ page, open }) => {
  await open({ view: "diagnose" });
  await expect(button(page, "Choose files")).toBeVisible();
  const kernels = Array.from({ length: 200_000 }, (_, at) => `k${at},1,9000\n`).join("");
  await drop(page, "many.csv", `Name,Calls,TotalDurationNs\n${kernels}`);
  await expect(page.getByRole("alert")).toContainText("This needs more memory");
  await drop(page, "one.csv", "Name,Calls,TotalDurationNs\nlone_kernel,1,9000\n");
  await expect(page.getByRole("main")).toContainText("lone_kernel");
  await expect(page.getByRole("alert")).toHaveCount(0);
});
