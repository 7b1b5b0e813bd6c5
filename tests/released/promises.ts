// What docs/stability.md promises of an old release's answers, beyond each field's name, type and unit. A
// fact is what the user gave, stored or measured, which no better model or reader can change.
import type { Promises } from "./compare.ts";
import type { Request } from "./release.ts";

const under = (parent: string, keys: string): string => keys.replaceAll(/\S+/g, (key) => `${parent}.${key}`);

const SIZES = "m n k";
const TILE = "block_m block_n block_k";

// Each applies to the command lines that it matches. A request counts as its command, then its JSON.
export const FACTS: readonly [RegExp, string][] = [
  [/^/, "exit schema_version error.code error.field"],
  [/^devices/, "devices[].id"],
  [/^(rank(?! moe-config)|why_not|sweep|cover|export)/, "problem kernel family model target device.id"],
  [/^rank.*catalogue\.json/, `roofline.operations ${under("device", "sms clock_mhz dram_gbps")}`],
  [/^(why_not|sweep|rank.*--why-not)/, under("config", `${TILE} stages warps split_k group_m`)],
  [/^(cover|moe_cover|rank \d.*--tokens)/, "max_loss points[].tokens"],
  [/^(moe_(rank|why_not|sweep|cover|export)|rank moe-config)/, "layer device.id"],
  [/^score/, under("table[]", `${SIZES} ${TILE}`)],
  [/^(evaluate|calibrate)/, "timings problems"],
  [/^diagnose/, under("kernels[]", "name calls total_us")],
  // Which GEMMs a model runs is derived. Those of a log are read.
  [
    /^workload (?!\S*config\.json)/,
    `${under("shapes[]", `${SIZES} dtype calls measured_us`)} ${under("table[]", SIZES)}`,
  ],
  [/^workload_rows/, "offset"],
  [/^bridge/, `arch ${under("shapes[]", `${SIZES} dtype layout`)}`],
  [/^bridge report/, `outcomes ${under("shapes[]", "problem_idx outcome kernels_ok")}`],
  [/^cat/, `problems ${under("table[]", "M N K dtype layout verified verified_count best_tflops")}`],
  [/^bound/, "work"],
  [/^bands/, "workers layers[].input layers[].output"],
  // The reference planner is a published formula.
  [/^bands.*reference/, "estimated_ns layers[].bands"],
  [/^profile/, "kind profile"],
  [/^recognise/, "kind"],
  [/^(store|upload)/, "id url profiles"],
];

// Sentences, and what is there only when a model has something to say.
const OPTIONAL = `warnings notes fit_reason next_command occupancy_cap padded nearby nearby_size nearby_us worklist
  prefer_first consider deprioritize tiers tier_pages why_not remedy caution reason accepting_epilogues
  likely_fail_reason absent figures digest`;

// The changelog gives the step to upgrade from each of these.
const UPGRADED: readonly [RegExp, string][] = [[/^workload config\.json/, "shapes[].config"]];

export function promisesOf(ask: string | Request): Promises {
  const line =
    typeof ask === "string" ? ask.replace(/^rooftile /, "") : `${ask.command} ${JSON.stringify(ask)}`;
  const keysIn = (table: typeof FACTS) =>
    table.flatMap(([pattern, keys]) => (pattern.test(line) ? keys.split(/\s+/) : []));
  return { facts: keysIn(FACTS), optional: [...OPTIONAL.split(/\s+/), ...keysIn(UPGRADED)] };
}

// What was refused for want of a type, a family or a reader may come to be answered.
export function isLiftedRefusal(old: unknown, now: unknown): boolean {
  const codeOf = (answer: unknown) => (answer as { error?: { code: string } }).error?.code;
  return /^(unsupported_|unknown_format|no_candidate)/.test(codeOf(old) ?? "") && !codeOf(now);
}
