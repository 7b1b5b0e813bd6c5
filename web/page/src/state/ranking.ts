// The way from a problem that another view found to its ranking.
import type { ExpertGemm, MoeLayer, Problem } from "@rooftile/wasm";
import { GEMM_KEYS, VIEW_KEYS } from "./keys.ts";
import type { State } from "./state.ts";
import { cleared, EXAMPLE, EXAMPLE_LAYER, isLayer } from "./state.ts";
import { goTo } from "./store.ts";

const unless = <T>(value: T, usual: T): string => (value === usual ? "" : String(value));

function typesOf(problem: Problem | MoeLayer): Partial<State> {
  return {
    dtype: problem.dtype,
    b_dtype: unless(problem.b_dtype, problem.dtype),
    scales: unless(problem.scales, "none"),
    group_size: problem.scales === "group" ? unless(problem.group_size, 128) : "",
    zero_points: unless(problem.zero_points, false),
    copies: unless(problem.copies, 0),
  };
}

// Every key of Rank's is set, so that nothing left from an earlier visit changes the answer.
export function openRanking(problem: Problem, { family = "", ...others }: Partial<State>): void {
  const keepsType = ["bf16", "fp16", "fp32"].includes(problem.dtype) && problem.b_dtype === problem.dtype;
  goTo({
    ...cleared(VIEW_KEYS.rank),
    view: "rank",
    m: String(problem.m),
    n: String(problem.n),
    k: String(problem.k),
    batch: unless(problem.batch, 1),
    groups: unless(problem.groups, 1),
    ...typesOf(problem),
    acc_dtype: problem.acc_dtype === "fp16" ? "fp16" : "",
    out_dtype: unless(problem.out_dtype, keepsType ? problem.dtype : ""),
    layout: unless(problem.layout, "rc"),
    quantises_a: unless(problem.quantises_a, false),
    accumulate: unless(problem.accumulate, false),
    family: problem.scales === "nvfp4" ? family : unless(family, "triton"),
    ...others,
  });
}

// The whole layer of which `experts` is one GEMM. The GEMM that Rank had stays, for Devices shows it too.
export function openLayer({ layer, checkpoint }: ExpertGemm, others: Partial<State>): void {
  goTo({
    ...cleared(VIEW_KEYS.rank.filter((key) => !GEMM_KEYS.some((kept) => kept === key))),
    view: "rank",
    op: "moe",
    moe_tokens: String(layer.tokens),
    hidden: String(layer.hidden),
    intermediate: String(layer.intermediate),
    experts: String(layer.experts),
    top_k: String(layer.top_k),
    tp: unless(layer.tp, 1),
    ep: unless(layer.ep, 1),
    gated: unless(layer.gated, true),
    routing: unless(layer.routing, "uniform"),
    engine: unless(layer.engine, "vllm"),
    checkpoint,
    ...typesOf(layer),
    ...others,
  });
}

// A request of the core's for `rank` or `moe_rank`, on the GPU that is chosen.
export function openRequest({ command, tokens, ...options }: Readonly<Record<string, string>>): void {
  const moe = command === "moe_rank";
  const keys = VIEW_KEYS.rank.filter((key) => !moe || !GEMM_KEYS.some((kept) => kept === key));
  goTo({
    ...Object.fromEntries(keys.map((key) => [key, options[key] ?? ""])),
    view: "rank",
    ...(moe && { op: "moe", moe_tokens: tokens }),
  });
}

// What makes Rank take `op`. One operation's kernels mean nothing to the other, and an empty form gets an example.
export function withOp(state: State, op: "" | "moe"): Partial<State> {
  if (isLayer(state) === (op === "moe")) return {};
  const sizes = op === "moe" ? EXAMPLE_LAYER : { m: EXAMPLE.m, n: EXAMPLE.n, k: EXAMPLE.k };
  const isEmpty = Object.keys(sizes).every((key) => state[key as keyof typeof sizes] === "");
  return {
    op,
    ...cleared(["pins", "config", "chosen", "compared", "target", "names", "tokens", "max_loss"]),
    ...(state.family !== "library" && { family: "" }),
    ...(isEmpty && sizes),
  };
}
