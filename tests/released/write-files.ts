// Has the program write one of everything that it later reads back, beside the manual's example files.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Command, Report, Request } from "@rooftile/wasm";
import { ROOT } from "../browser/site.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { wasmCore } from "../wasm/cores.ts";
import type { Records } from "./release.ts";

const PROFILES = ["catalogue.json", "cpu.json", "gpu.json", "calibrated.json"];
const STORED = ["cpu.json", "calibrated.json"];

// CK's driver is a stand-in, which gets one group wrong. A log names the machine, and no report needs one.
const SWEEP = `mkdir -p ck/tile_engine/ops/gemm && echo '{"fp8_rcr": "wrong"}' > ck/faults.json &&
  cp '${ROOT}/tests/cli/ck_driver.py' ck/tile_engine/ops/gemm/gemm_full_benchmark.py &&
  rooftile bridge export sheet.csv --out sweep && rooftile bridge run sweep --ck-root ck &&
  rooftile bridge report sweep && rm -r ck sweep/runs`;

// A page would be most of the export, and each release brings its own.
const EXPORT = `mkdir site && echo '<!doctype html>' > site/index.html &&
  rooftile store export export --data store --site site && rm -r site`;

// The fields are the probe's own. Nothing that they said of this machine is kept.
export function invented(text: string): string {
  const profile = JSON.parse(text);
  const rates: Record<string, number> = { memory: 4e10, compute: 5e11, matrix: 2e12, launch: 2e-5 };
  const figures: Record<string, number> = { sms: 8, dram_bytes: 32e9, l2_bytes: 2 ** 23, llc_bytes: 2 ** 26 };
  Object.assign(profile.device, { id: "invented-cpu", name: "Invented CPU", arch: "x86_64" });
  Object.assign(profile.probe, { driver: "None", notes: ["These figures are invented."] });
  for (const [name, figure] of Object.entries<{ value: number }>(profile.device.figures))
    figure.value = figures[name] ?? (name.includes("ops") ? 5e11 : 4e10);
  profile.measurements = profile.measurements
    .filter((one: { working_set_bytes?: number }) => (one.working_set_bytes ?? 0) <= 2 ** 27)
    .map((one: { kind: string; status: string; instruction?: string }) => ({
      ...one,
      ...(one.status === "ok" && {
        value: rates[one.kind],
        launch_shape: "8 workers",
        samples: 9,
        spread: 0.02,
      }),
      ...(one.instruction && one.kind !== "launch" && { instruction: "invented" }),
    }));
  return JSON.stringify(profile);
}

export async function writeFiles(sandbox: Sandbox, standIn: string): Promise<Records["profiles"][]> {
  const write = (name: string, text: string) => writeFileSync(join(sandbox.folder, name), `${text}\n`);
  const compact = (name: string) => write(name, JSON.stringify(JSON.parse(sandbox.read(name))));
  await sandbox.outputOf(`rm README.md my-card.json cpu.json &&
    rooftile devices h100-sxm --json > catalogue.json &&
    rooftile probe --backend cpu --quick --probes copy.hot,compute.fp32,launch -o cpu.json &&
    ROCM_PATH='${standIn}' STAND_IN_GPUS=mi210 rooftile probe --backend hip --quick \\
      --probes copy.cold,shared,matrix.bf16,matrix.fp8,launch -o gpu.json &&
    rooftile calibrate timings.csv --device l40s -o calibrated.json && ${SWEEP}`);
  write("cpu.json", invented(sandbox.read("cpu.json")));
  PROFILES.forEach(compact);
  if (JSON.parse(sandbox.read("calibrated.json")).calibrations.length === 0)
    throw new Error("The calibration was not adopted, so no profile would hold one.");

  const core = await wasmCore();
  const reportOf = <C extends Command>(request: Request<C>): Report<C> => {
    const answer = core.answer<C>(request);
    if ("error" in answer) throw new Error(answer.error.message);
    return answer.report;
  };
  const { digest } = reportOf<"diagnose">({ command: "diagnose", text: sandbox.read("trace.json") });
  write("digest.json", JSON.stringify(digest));
  const model = { device: "h200", text: sandbox.read("moe-config.json") };
  write("carried.json", `${reportOf<"workload_carried">({ command: "workload_carried", ...model }).carried}`);

  const [kept, other] = [await sandbox.serve("--data", "store"), await sandbox.serve()];
  const profiles = [];
  for (const file of PROFILES) {
    const stored = STORED.includes(file);
    const receipt = await sandbox.outputOf(`rooftile upload ${file} --to ${stored ? kept : other} --json`);
    profiles.push({ file, id: JSON.parse(receipt).id, stored });
  }
  await sandbox.stopServers();
  await sandbox.outputOf(EXPORT);
  return profiles;
}
