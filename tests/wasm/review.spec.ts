// The links that the core writes, as the page reads them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { readLink } from "../../web/page/src/state/link.ts";
import { runNative, wasmCore } from "./cores.ts";

const example = (name: string) => join(import.meta.dirname, "../../docs/examples", name);

function stateIn(link: string): Record<string, string> {
  const opened = readLink(new URL(link.trim()).hash);
  if (opened.fault) throw new Error(`The page takes this link for ${opened.fault}: ${link}`);
  return opened.state;
}

const linked = (words: string, input?: string) =>
  stateIn(runNative([...words.split(" "), "--link"], input).stdout);

test("a ranking's link has its problem, its options and its GPU", () => {
  expect(
    linked("rank 64x512x256 --device l40s --sms 100 --dtype fp8 --pin stages=3 --no-portfolio"),
  ).toMatchObject({
    ...{ view: "rank", device: "l40s", sms: "100", m: "64", n: "512", k: "256" },
    ...{ dtype: "fp8", pins: "stages=3", portfolio: "false" },
  });
  const layer = linked(
    "rank - --device h200 --tp 2 --tokens 8",
    readFileSync(example("moe-config.json"), "utf8"),
  );
  expect(layer).toMatchObject({ op: "moe", moe_tokens: "8", tokens: "", tp: "2" });
  expect(linked(`rank 64x64x64 --device ${example("my-card.json")}`).profile).toContain("schema_version");
});

test("a workload's link carries its model, even from a pipe, and every option of its batch", () => {
  const batch = "--prompts 2x64 --output-tokens 8 --batch 4 --context 99 --kv-dtype fp8";
  const config = readFileSync(example("config.json"), "utf8");
  const state = linked(`workload - --device h200 --family library --compare l40s --tp 2 ${batch}`, config);
  expect(state).toMatchObject({ view: "workload", workload_compare: "l40s", workload_prompts: "2x64" });
  expect(state.workload_carried).toContain("hidden_size");
  expect(linked("workload - --device h200 --max-loss 9%", config).workload_max_loss).toBe("9%");
});

test("a request's review has Markdown, and a link that is packed without a compressor", async () => {
  const core = await wasmCore();
  const text = Array.from({ length: 3000 }, (_, i) => `${i + 1}x64x64`).join("\n");
  const request = { command: "workload_carried", device: "l40s", family: "library", text };
  const ask = (changes: object) =>
    JSON.parse(core.answerJson(JSON.stringify({ ...request, ...changes }))).report;
  const review = ask({ command: "workload_review", site: "https://example.com/rooftile" });
  expect(review.link).toMatch(/^https:\/\/example\.com\/rooftile\/#1\./);
  expect(review.markdown).toContain(`(<${review.link}>)`);
  expect(stateIn(review.link).workload_carried).toBe(ask({}).carried);
});
