import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { BridgeReport } from "@rooftile/wasm";
import { strFromU8, unzipSync } from "fflate";
import {
  button,
  downloaded,
  drop,
  expect,
  expectAccessible,
  field,
  headline,
  region,
  save,
  shell,
  shown,
  test,
} from "./fixtures.ts";

const SHEET = `m,n,k,transA,transB,a_type
64,64,64,T,N,bf16_r
64,9,64,T,N,bf16_r
64,64,60,T,N,bf16_r
64,64,64,N,N,f8_r
64,64,64,T,N,f32_r
`;

const RESULTS = `kernel,problem_idx,M,N,K,latency_ms,tflops,non_zero,verified,max_rel
good,0,64,64,64,1,2,1,True,0.001
bad,1,64,9,64,1,2,1,False,0.9
`;

test("a dropped sheet gives the command's prediction and files", async ({ page, open }) => {
  const folder = dirname(save("sheet.csv", SHEET));
  const native: BridgeReport = JSON.parse(
    shell("rooftile bridge export sheet.csv --out sweep --arch gfx942 --json", folder),
  );
  await open({ view: "bridge", bridge_arch: "gfx942" });
  await expect(button(page, "Choose files")).toBeVisible();
  await drop(page, "sheet.csv", SHEET);
  await expect(headline(page)).toHaveText(native.answer);
  await expect(field(page, "Architecture")).toHaveValue("gfx942");
  await expect(page.getByText("Pad K to 64 in memory.")).toBeVisible();
  await expectAccessible(page);

  const zip = async () => Object.entries(unzipSync(await downloaded(page, "Download the sweep as a zip")));
  const files = await zip();
  const [sweep = ""] = files[0]?.[0].split("/") ?? [];
  expect(sweep).toMatch(/^sweep-sheet-gfx942-[0-9a-f]{8}$/);
  expect(files.map(([name]) => name)).toEqual(native.files.map(({ name }) => `${sweep}/${name}`));
  shell(await shown(page, "The same on the command line"), folder);
  for (const [name, bytes] of files) expect(strFromU8(bytes)).toBe(readFileSync(join(folder, name), "utf8"));
  expect(await shown(page, "Then run it on the GPU")).toContain(
    `-e ${sweep}.zip .\nrooftile bridge run ${sweep} `,
  );
  await expect(region(page, "Predicted coverage").locator(".shares span").first()).toBeInViewport();

  await drop(page, "sheet.csv", `${SHEET}8,8,8,T,N,bf16_r\n`);
  await expect(headline(page)).toContainText("of 5 runnable");
  expect((await zip())[0]?.[0]).not.toContain(sweep);
});

test("a sweep's folder, opened in any view, gives the command's report @slow", async ({ page, open }) => {
  const folder = dirname(save("sheet.csv", SHEET));
  shell("rooftile bridge export sheet.csv --out sweep", folder);
  save("sweep/results_bf16_rcr.csv", RESULTS);
  const native: BridgeReport = JSON.parse(shell("rooftile bridge report sweep --json", folder));
  await open();
  await expect(headline(page)).toBeVisible();
  await page.locator("#folder-chooser").setInputFiles(join(folder, "sweep"));
  await expect(headline(page)).toHaveText(native.answer);
  await expect(headline(page)).toContainText("Wrong results on 1 shape");
  await expectAccessible(page);
  expect((await downloaded(page, "Download master_results.csv")).toString()).toBe(
    readFileSync(join(folder, "sweep/master_results.csv"), "utf8"),
  );
  expect(await shown(page, "The same on the command line")).toBe("rooftile bridge report sweep");

  await open();
  await expect(headline(page)).toBeVisible();
  await drop(page, "master_results.csv", readFileSync(join(folder, "sweep/master_results.csv"), "utf8"));
  const merged: BridgeReport = JSON.parse(
    shell("rooftile bridge report sweep/master_results.csv --json", folder),
  );
  expect(merged.arch).toBeNull();
  await expect(headline(page)).toHaveText(merged.answer);
  await expect(headline(page)).toContainText("Wrong results on 1 shape");
  expect(await shown(page, "The same on the command line")).toBe("rooftile bridge report master_results.csv");
});
