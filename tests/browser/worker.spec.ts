import type { Page } from "@playwright/test";
import {
  button,
  drop,
  EXAMPLE_ARGS,
  expect,
  expectRanking,
  field,
  region,
  TIMINGS,
  test,
  visit,
} from "./fixtures.ts";

interface Sabotage {
  broken: string[];
  crashes: number;
}

// A worker fails with an error event when it is sent one of the commands that `breakCommands` last named.
async function armWorkers(page: Page): Promise<void> {
  await page.addInitScript(() => {
    const shared: Sabotage = Object.assign(window, { broken: [], crashes: 0 });
    Worker.prototype.postMessage = new Proxy(Worker.prototype.postMessage, {
      apply(post, worker: Worker, given) {
        const message = JSON.stringify(given[0]);
        if (!shared.broken.some((name) => message.includes(`\\"command\\":\\"${name}\\"`)))
          return Reflect.apply(post, worker, given);
        shared.crashes++;
        worker.dispatchEvent(new ErrorEvent("error", { message: "it was broken on purpose" }));
      },
    });
  });
}

const breakCommands = (page: Page, ...broken: string[]): Promise<void> =>
  page.evaluate((names) => void Object.assign(window, { broken: names, crashes: 0 }), broken);

const crashes = (page: Page): Promise<number> => page.evaluate(() => (window as unknown as Sabotage).crashes);

test("a worker whose core traps is replaced, and the request still answered", async ({ page, open }) => {
  await open();
  await expectRanking(page, EXAMPLE_ARGS);
  const [worker] = page.workers();
  // The binding decodes each answer with this.
  await worker?.evaluate(() => {
    TextDecoder.prototype.decode = () => {
      throw new WebAssembly.RuntimeError("unreachable");
    };
  });
  await field(page, "m").fill("512");
  await expectRanking(page, "512x14336x4096 --device h100-sxm");
  await expect.poll(() => page.workers().some((alive) => alive === worker)).toBe(false);
});

test("a worker that hangs is replaced once its answer is no longer wanted @slow", async ({ page, open }) => {
  await open();
  await expectRanking(page, EXAMPLE_ARGS);
  await page.workers()[0]?.evaluate(() => {
    self.postMessage = () => {};
  });
  await field(page, "m").fill("51");
  await field(page, "m").fill("512");
  await expectRanking(page, "512x14336x4096 --device h100-sxm");
});

test("an answer that a later keystroke overtook is never shown @slow", async ({ page, open }) => {
  await open();
  await expectRanking(page, EXAMPLE_ARGS);
  const [worker] = page.workers();
  await worker?.evaluate(() => {
    const post = self.postMessage.bind(self);
    self.postMessage = (message: unknown) => {
      self.postMessage = post;
      Object.assign(self, { release: () => post(message) });
    };
  });
  const shown = await region(page, "Answer").evaluateHandle((answer) => {
    const texts: string[] = [];
    new MutationObserver(() => texts.push(answer.textContent)).observe(answer, {
      subtree: true,
      characterData: true,
    });
    return texts;
  });
  await field(page, "m").fill("111");
  await expect.poll(() => worker?.evaluate(() => "release" in self)).toBe(true);
  await field(page, "m").fill("222");
  await field(page, "m").fill("333");
  // On a slow machine the page has given that worker up by now, which drops the answer too.
  await worker?.evaluate("release()").catch(() => {});
  await expectRanking(page, "333x14336x4096 --device h100-sxm");
  const shapes = (await shown.jsonValue()).map((text) => text.slice(0, text.indexOf("x")));
  expect(shapes).toContain("333");
  expect(shapes.filter((m) => m === "111" || m === "222")).toEqual([]);
});

test("a failed download of the core is reported, and tried again @slow", async ({ page, open }) => {
  await page.route("**/*.wasm", (route) => route.abort());
  await open();
  await expect(page.getByRole("alert")).toContainText("The model could not run");
  await page.unrouteAll();
  await field(page, "m").fill("512");
  await expectRanking(page, "512x14336x4096 --device h100-sxm");
  await field(page, "GPU").selectOption("b200");
});

test("in every view, an input that always crashes is tried twice and kept for another try @slow", async ({
  page,
  open,
}) => {
  const network = { workers: 2, channels: 8, height: 8, width: 8, layers: [{ out_channels: 8, kernel: 1 }] };
  const dropping = (text: string) => () => drop(page, "input.txt", text);
  const opening = (name: string) => () => visit(page, name);
  const thenOpening = (text: string, name: string) => () => opening(name)().then(dropping(text));
  const cases: [command: string, act: () => Promise<void>, shown: string | RegExp][] = [
    ["rank", () => field(page, "m").fill("333"), "333x14336x4096"],
    ["diagnose", dropping("Name,Calls,TotalDurationNs\nlone_kernel,1,9000\n"), "lone_kernel"],
    ["workload", dropping("77x512x512\n"), "77x512x512"],
    ["bridge", thenOpening("m,n,k,transA,transB\n64,64,64,T,N\n", "Bridge"), "1 of 1 runnable shape"],
    ["evaluate", thenOpening(TIMINGS, "Accuracy"), "4 timings of 2 problems"],
    ["bands", dropping(JSON.stringify(network)), /rooftile bands .*\.json/],
    ["profile", opening("Devices"), /Figures/],
  ];
  await armWorkers(page);
  await open();
  await expectRanking(page, EXAMPLE_ARGS);
  for (const [command, act, shown] of cases) {
    await breakCommands(page, command);
    await act();
    await expect(page.getByText("it was broken on purpose").first(), command).toBeVisible();
    await expect(button(page, "Try again")).toBeVisible();
    expect(await crashes(page), command).toBe(2);
    await breakCommands(page);
    await button(page, "Try again").click();
    await expect(page.getByRole("main"), command).toContainText(shown);
    await expect(page.getByText(/could not run|The model stopped/)).toHaveCount(0);
  }
});

test("a new worker plans a workload again from its dropped file @slow", async ({ page, open }) => {
  await open({ view: "workload", workload_family: "library" });
  await expect(button(page, "Choose files")).toBeVisible();
  await drop(page, "shapes.txt", "77x512x512\n88x512x512\n");
  const shapes = page.locator(".shapes tbody th button");
  await expect(shapes).toHaveCount(2);
  for (const worker of page.workers()) {
    await worker.evaluate(() => {
      TextDecoder.prototype.decode = () => {
        throw new WebAssembly.RuntimeError("unreachable");
      };
    });
  }
  await field(page, "Search").fill("m>80");
  await expect(shapes).toHaveText(["88x512x512"]);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("many files do not start a worker each when all of them crash @slow", async ({ page, open }) => {
  await armWorkers(page);
  await open();
  await expectRanking(page, EXAMPLE_ARGS);
  await breakCommands(page, "recognise");
  const files = Array.from({ length: 50 }, (_, at) => ({
    name: `${at}.csv`,
    mimeType: "text/csv",
    buffer: Buffer.from(TIMINGS),
  }));
  await page.locator("#file-chooser").setInputFiles(files);
  await expect(page.getByRole("alert").first()).toContainText("it was broken on purpose");
  expect(await crashes(page)).toBe(6);
  await field(page, "m").fill("512");
  await expectRanking(page, "512x14336x4096 --device h100-sxm");
});
