// WebAssembly against native on the same requests, and the work of one keystroke: `npm run bench`.
// Run it on a quiet machine, after scripts/build and `cmake --build build/native --target bench_answer`.
import { execFileSync } from "node:child_process";
import { cpus } from "node:os";
import { join } from "node:path";
import { chromium, type Page, type Worker } from "@playwright/test";
import { writeLink } from "../../web/page/src/state/link.ts";
import { EXAMPLE } from "../../web/page/src/state/state.ts";
import { chromiumOptions, hostSite, ROOT } from "../browser/site.ts";
import { devicesOf, wasmCore } from "../wasm/cores.ts";
import { seededRequests } from "../wasm/problems.ts";

const REQUESTS = 300;
const ROUNDS = 5; // Each request's fastest round counts, which leaves out warm-up and other processes.
// Between keys. A sweep can outlast the usual pause, and then competes for a core: `npm run bench -- 600`.
const PAUSE_MS = Number(process.argv[2] ?? 150);
const FRAME_MS = 1000 / 60;

const KEYSTROKE_CASES = [
  ["h100-sxm", "", ""],
  ["h100-sxm", "cutlass3", ""],
  ["h100-sxm", "deepgemm", "fp8"],
  ["h100-sxm", "library", ""],
  ["a100-sxm-80", "cutlass2", ""],
  ["b200", "cutlass3", ""],
  ["mi300x", "", ""],
  ["mi300x", "ck", ""],
  ["mi300x", "tensile", ""],
] as const;
const TYPED_SIZES = ["16384", "3072", "57344", "768", "8192"];

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const quantile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.round(share * (values.length - 1))] ?? Number.NaN;
const round = (value: number): number => Number(value.toPrecision(3));

// `times` holds ROUNDS passes over the requests, one after another.
const fastest = (times: number[]): number[] =>
  Array.from({ length: REQUESTS }, (_, request) =>
    Math.min(...times.filter((_, at) => at % REQUESTS === request)),
  );

async function compareWithNative(): Promise<void> {
  const core = await wasmCore();
  const next = seededRequests(devicesOf(core), 7);
  const requests: ReturnType<typeof next>[] = [];
  while (requests.length < REQUESTS) {
    const request = next();
    if ("report" in core.answer(request)) requests.push(request);
  }
  const lines = Array.from({ length: ROUNDS }, () =>
    requests.map((request) => JSON.stringify(request)),
  ).flat();

  const printed = execFileSync(join(ROOT, "build/native/tests/bench_answer"), {
    input: lines.join("\n"),
    encoding: "utf8",
  });
  const nativeUs = fastest(printed.trim().split("\n").map(Number));
  const wasmUs = fastest(
    lines.map((line) => {
      const start = performance.now();
      core.answerJson(line);
      return (performance.now() - start) * 1000;
    }),
  );

  const rows = [...new Set(requests.map(({ family }) => family)), "all"].map((family) => {
    const of = (times: number[]): number[] =>
      times.filter((_, at) => [requests[at]?.family, "all"].includes(family));
    const [native, wasm] = [sum(of(nativeUs)), sum(of(wasmUs))];
    const count = of(nativeUs).length;
    return [
      family,
      {
        requests: count,
        "native µs": round(native / count),
        "WASM µs": round(wasm / count),
        ratio: round(wasm / native),
      },
    ];
  });
  console.log(`One ranking, JSON to JSON, under Node ${process.version}. Target: a ratio of at most 3.`);
  console.table(Object.fromEntries(rows));
}

// Each keystroke's work in the worker, and the time until the page has put its table in the document.
async function typeSizes(page: Page, worker: Worker): Promise<{ workerMs: number[]; pageMs: number[] }> {
  const samples = await worker.evaluateHandle(() => {
    const times: number[] = [];
    const post = self.postMessage;
    // From when Comlink's listener first reads the message, until the answer has been posted.
    const data = Object.getOwnPropertyDescriptor(MessageEvent.prototype, "data");
    let arrived: number | undefined;
    Object.defineProperty(MessageEvent.prototype, "data", {
      get() {
        arrived ??= performance.now();
        return data?.get?.call(this);
      },
    });
    self.postMessage = (message: unknown) => {
      post.call(self, message);
      times.push(performance.now() - (arrived ?? Number.NaN));
      arrived = undefined;
    };
    return times;
  });
  const pageMs: number[] = [];
  for (const size of TYPED_SIZES) {
    for (let digits = 1; digits <= size.length; digits++) {
      pageMs.push(await page.evaluate(keystroke, size.slice(0, digits)));
      // A pause as between keys, in which the other worker and the charts catch up.
      await page.waitForTimeout(PAUSE_MS);
    }
  }
  return { workerMs: await samples.jsonValue(), pageMs };
}

function keystroke(value: string): Promise<number> {
  const input = document.getElementById("m") as HTMLInputElement;
  const question = document.querySelector(".answer .eyebrow") as HTMLElement;
  return new Promise((resolve) => {
    const start = performance.now();
    const observer = new MutationObserver(() => {
      if (!question.textContent.startsWith(`${value}x`)) return;
      observer.disconnect();
      resolve(performance.now() - start);
    });
    observer.observe(question, { subtree: true, characterData: true });
    input.value = value;
    input.dispatchEvent(new Event("input"));
  });
}

async function timeKeystrokes(): Promise<void> {
  const host = await hostSite();
  const browser = await chromium.launch(chromiumOptions());
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const rows: Record<string, object> = {};
  for (const [device, family, dtype] of KEYSTROKE_CASES) {
    await page.goto("about:blank");
    const [worker] = await Promise.all([
      page.waitForEvent("worker"),
      page.goto(host.url + writeLink({ ...EXAMPLE, device, family, dtype })),
    ]);
    await page.locator(".sweep svg path").first().waitFor({ state: "attached" });
    const { workerMs, pageMs } = await typeSizes(page, worker);
    rows[`${device} ${family || "triton"}`] = {
      keystrokes: workerMs.length,
      "worker, median ms": round(quantile(workerMs, 0.5)),
      "worker, worst ms": round(quantile(workerMs, 1)),
      "key to table, median ms": round(quantile(pageMs, 0.5)),
    };
  }
  console.log(
    `Keystrokes in Chromium ${browser.version()}. Target: under ${round(FRAME_MS)} ms in the worker.`,
  );
  console.table(rows);
  await browser.close();
  host.close();
}

console.log(`${cpus()[0]?.model}, ${cpus().length} cores\n`);
await compareWithNative();
await timeKeystrokes();
