// What may differ from an old release's answer: sentences, and what a model or the catalogue decides. Whatever is
// not named here must be equal. To add a name is to withdraw a promise, so say why.
import type { Freedoms } from "./compare.ts";
import type { Request } from "./release.ts";

type Keys = Partial<Record<keyof Freedoms, string>>;

const CONFIG =
  "block_m block_n block_k stages warps cluster_m cluster_n split_k group_m schedule instruction";
const PREDICTION = `predicted_us predicted_cycles low_us high_us validated limiter fit shared_bytes spill_risk
  candidates_scored`;

const ALWAYS: Keys = {
  free: "rooftile_version model_version answer summary text command message notes warnings",
  optional: "fit_reason",
};

// Each applies to the command lines that it matches. A request counts as its command, then its JSON.
const RULES: [RegExp, Keys][] = [
  // The catalogue gets corrected and grows. A saved profile does neither.
  [/^(?!.*catalogue\.json)/, { free: "sms clock_mhz dram_gbps dram_bytes l2_bytes shared_bytes_per_block" }],
  [/^devices/, { free: "peak_ops_per_s dtypes families", growing: "devices" }],
  [
    /^(rank|why_not|score)/,
    {
      free: `${PREDICTION} candidates_dropped rank why needs basis breakdown waves dram_bytes block_cycles offered
        tensor_memory_columns threads registers register_limit`,
    },
  ],
  // The config is the model's choice, except where the user names it.
  [/^rank(?!.*--why-not)/, { free: CONFIG }],
  // The measurements of a probe move the peaks by a rule of the model's.
  [/^rank.*(gpu|calibrated)\.json/, { free: "roofline" }],
  [/--compare gpu\.json/, { free: "clock_mhz dram_gbps" }],
  [/^(cover|export|rank.*--tokens)/, { free: "configs points proven_smallest cover" }],
  [/^sweep/, { free: "points" }],
  [/^evaluate/, { free: "physical closed_form density" }],
  [/^calibrate/, { free: "before after adopted outcome folds" }],
  [
    /^diagnose/,
    {
      free: `verdict verdict_us plan headroom saving_us speedup limiter limiter_text settled_by evidence gain_text
        change_text note label prefer_first consider deprioritize tiers has_recipe tier_pages markdown roofline
        candidates current best gain`,
      optional: "next_command occupancy_cap padded",
      // What matters is that an old one still opens, which a request and a link check.
      opaque: "digest",
      unordered: "kernels",
    },
  ],
  // These follow from the catalogue's peaks where the file has no counters.
  [/^diagnose.*(trace\.json|"digest")/, { free: "compute memory" }],
  [
    /^workload/,
    {
      free: `${CONFIG} ${PREDICTION} index total_us share validated_share wave_loss padding_loss padded_fraction
        ops_per_s limiters config cover other shapes_faster other_us speedup saving_us`,
      optional: "nearby nearby_size nearby_us worklist",
      unordered: "shapes table bars dots",
    },
  ],
  [
    /^(bridge|cat)/,
    {
      free: "predicted predicted_kernels disagreements disagrees needs_attention",
      optional: "why_not remedy caution reason accepting_epilogues likely_fail_reason",
      unordered: "shapes",
      growing: "files",
    },
  ],
  [/^bands/, { free: "source" }],
  // The reference planner is a published formula, and stays as it is.
  [
    /^bands(?!.*reference)/,
    {
      free: `estimated_ns work_ns copy_ns wake_ns split_ns gather_ns repartition_ns unsplit_ns reference_plan_ns
        bands parallel rows rivals timeline value`,
    },
  ],
  [/^profile/, { free: "label cannot_rank standing usual_share model_figures" }],
  // These describe the machine that runs the test.
  [
    /^probe/,
    {
      free: "id name arch driver version value launch_shape samples spread reason",
      opaque: "figures",
      growing: "measurements probes",
    },
  ],
];

export function freedomsOf(ask: string | Request): Freedoms {
  const line =
    typeof ask === "string" ? ask.replace(/^rooftile /, "") : `${ask.command} ${JSON.stringify(ask)}`;
  const rules = [ALWAYS, ...RULES.filter(([pattern]) => pattern.test(line)).map(([, keys]) => keys)];
  const keys = (kind: keyof Freedoms) => rules.flatMap((rule) => rule[kind]?.split(/\s+/) ?? []);
  const kinds = ["free", "optional", "opaque", "unordered", "growing"] as const;
  return Object.fromEntries(kinds.map((kind) => [kind, keys(kind)]));
}
