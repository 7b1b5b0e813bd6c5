import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../browser/site.ts";
import { table } from "../generated.ts";

const LICENCES: Record<string, string> = {
  "AlnisM/autoheuristic-datasets": "None stated",
  "Lxdfs58/RL-Triton-Autotuning": "None stated",
  "navdeepkk/cutlass": "BSD-3-Clause",
  "jeromeku/cutlass": "BSD-3-Clause",
  "hbarclay/gemm-model": "None stated",
  "ROCm/hipBLASLt": "MIT",
  "Z-Y00/hipblaslt-tunning-helper": "None stated",
  "ai-dynamo/aiconfigurator": "Apache-2.0",
  "BruceXcluding/Ali_MI300_Tuned": "None stated",
  "ROCm/aiter": "MIT",
  "vLLM and SGLang": "Apache-2.0",
  "zksainx/pipeweave": "Apache-2.0",
};

export default function credits(): string {
  const sources: Record<string, string> = JSON.parse(
    readFileSync(join(ROOT, "data/model/credits.json"), "utf8"),
  );
  const rows = [...new Set(Object.values(sources))].map((source) => {
    const licence = LICENCES[source];
    if (!licence) throw new Error(`Give the licence of ${source}.`);
    const sets = Object.keys(sources).filter((name) => sources[name] === source);
    return [source, sets.map((name) => `\`${name}\``).join(", "), licence];
  });
  return table(["Measured and published by", "Sets", "The source's licence"], rows);
}
