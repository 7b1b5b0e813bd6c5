// A file takes the place of what is open only once it has been read.
import type { Page } from "@playwright/test";
import { button, carried, drop, expect, field, headline, region, TIMINGS, test, visit } from "./fixtures.ts";

const AUTOTUNE_LOG = "Triton autotuning for function f finished after 2s; best config selected: BLOCK_M: 32";
const API_STATISTICS = "Name,Calls,TotalDurationNs\nhipMemcpy,3,9000\nhipMalloc,1,500\n";
const KERNEL_STATISTICS = "Name,Calls,TotalDurationNs\nlone_kernel,1,9000\n";

const network = (kernel: number): string =>
  JSON.stringify({ workers: 2, channels: 8, height: 8, width: 8, layers: [{ out_channels: 8, kernel }] });

async function expectRefused(page: Page, name: string, text: string, reason: string | RegExp): Promise<void> {
  const address = page.url();
  await drop(page, name, text);
  await expect(page.getByRole("alert")).toContainText(`Could not open ${name}`);
  await expect(page.getByRole("alert")).toContainText(reason);
  expect(page.url()).toBe(address);
}

test("in every view, a refused file leaves the open work beside its refusal @slow", async ({
  page,
  open,
}) => {
  const cases = [
    ["Workload", "77x512x512\n", "77x512x512", AUTOTUNE_LOG, "record_shapes=True"],
    ["Diagnose", KERNEL_STATISTICS, "lone_kernel", API_STATISTICS, "HIP API calls"],
    ["Accuracy", TIMINGS, "4 timings of 2 problems", "m,k,time_us\n1,2,3\n", /\bn\b/],
    ["Bands", network(1), "1 image of 8x8x8", network(67), "larger than the padded input"],
    ["Bridge", "m,n,k,transA,transB\n64,64,64,T,N\n", "1 of 1 runnable", AUTOTUNE_LOG, "record_shapes=True"],
  ] as const;
  await open();
  await expect(headline(page)).toBeVisible();
  await expectRefused(page, "api.csv", API_STATISTICS, "HIP API calls");
  await expect(button(page, "Open it anyway, to change its options")).toHaveCount(0);
  for (const [view, good, shown, bad, reason] of cases) {
    await visit(page, view);
    await drop(page, "good.txt", good);
    await expect(page.getByRole("main"), view).toContainText(shown);
    await expect(page.locator('[aria-busy="true"]')).toHaveCount(0);
    if (view === "Diagnose") await expect(button(page, "Copy as Markdown")).toBeEnabled();
    if (view === "Workload") await expect.poll(() => carried(page)).not.toBe("");
    await expectRefused(page, "bad.txt", bad, reason);
    await expect(page.getByRole("main"), view).toContainText(shown);
  }
});

test("a file that an option would mend can be opened anyway", async ({ page, open }) => {
  await open({ view: "accuracy", timings_name: "first.csv", timings: TIMINGS });
  const blas = "m,n,k,layout,block_m,block_n,block_k,time_us\n512,4096,4096,TN,64,64,64,51\n";
  await expectRefused(page, "blas.csv", blas, "Turn on “Column-major”");
  await button(page, "Open it anyway, to change its options").click();
  await page.getByText("What the file leaves out").click();
  await field(page, "Column-major").check();
  await expect(region(page, "Your timings")).toContainText("1 timing of 1 problem");
});

test("the open plan stays while a file is read and after Cancel, and a file is read once @slow", async ({
  page,
  open,
}) => {
  await page.addInitScript(() => {
    const asked: string[] = [];
    Object.assign(window, { asked });
    Worker.prototype.postMessage = new Proxy(Worker.prototype.postMessage, {
      apply(post, worker: Worker, given) {
        asked.push(JSON.stringify(given[0]));
        return Reflect.apply(post, worker, given);
      },
    });
  });
  await open({ view: "workload", workload_example: "log" });
  const answer = await headline(page).innerText();
  const shapes = Array.from({ length: 50_000 }, (_, row) => `${row + 1}x1024x512\n`);
  await drop(page, "many.txt", shapes.join(""));
  await expect(page.getByRole("progressbar", { name: "Reading many.txt" })).toBeVisible();
  await expect(headline(page)).toHaveText(answer);
  await button(page, "Cancel").click();
  await expect(page.getByText("Cancelled.")).toBeVisible();
  await expect(headline(page)).toHaveText(answer);

  await drop(page, "kernels.csv", KERNEL_STATISTICS);
  await expect(page.getByRole("main")).toContainText("lone_kernel");
  const asked: string[] = await page.evaluate("asked");
  expect(asked.filter((message) => message.includes(String.raw`\"diagnose\"`))).toHaveLength(1);
});

test("a file is announced, and can be cancelled, while the code that reads it downloads", async ({
  page,
  open,
}) => {
  const { promise: released, resolve: release } = Promise.withResolvers<void>();
  await page.route("**/rooftile-*.wasm", (route) => released.then(() => route.continue()));
  await open();
  await expect(headline(page)).toBeVisible();
  await drop(page, "kernels.csv", KERNEL_STATISTICS);
  await expect(page.getByRole("progressbar", { name: "Reading kernels.csv" })).toBeVisible();
  await button(page, "Cancel").click();
  release();
  await button(page, "Start again").click();
  await expect(page.getByRole("main")).toContainText("lone_kernel");
});
