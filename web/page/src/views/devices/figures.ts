// A profile's figures and measurements in words.
import type { Measurement, Peak, Profile, ProfileReport } from "@rooftile/wasm";
import { binarySize, brief, count, prefixed, time } from "../../components/format.ts";

const LABELS: Record<string, string> = {
  sms: "SMs",
  l2_partitions: "L2 partitions",
  clock_hz: "Clock",
  max_clock_hz: "Highest clock",
  power_watts: "Power",
  dram_bytes: "DRAM",
  dram_bytes_per_s: "DRAM bandwidth",
  l2_bytes: "L2",
  l2_bytes_per_s: "L2 bandwidth",
  l2_bytes_per_cycle: "L2 bandwidth per SM",
  l1_bytes_per_cycle: "Shared memory bandwidth per SM",
  llc_bytes: "Last-level cache",
  llc_bytes_per_s: "Last-level cache bandwidth",
  shared_bytes_per_sm: "Shared memory per SM",
  shared_bytes_per_block: "Shared memory per block",
  register_bytes_per_sm: "Registers per SM",
  registers_per_thread: "Registers per thread",
  threads_per_sm: "Threads per SM",
  threads_per_block: "Threads per block",
  blocks_per_sm: "Blocks per SM",
  warp_size: "Threads per warp",
  max_cluster_size: "Largest cluster",
  cluster_groups: "Cluster groups (GPCs)",
  tensor_memory_columns: "Tensor memory columns",
  matrix_fp16_acc16_ops_per_s: "fp16 matrix, fp16 accumulator",
};

export function figureLabel(id: string, cpu: boolean): string {
  if (cpu && id === "sms") return "Threads";
  return LABELS[id] ?? id.replace(/^(\w+?)_(\w+?)_ops_per_s$/, "$2 $1");
}

export const bandwidth = (bytesPerS: number): string => prefixed(bytesPerS, "B/s");

// `what` is a type, or a figure's name with one in it.
export const arithmetic = (opsPerS: number, what = ""): string =>
  prefixed(opsPerS, /int\d/.test(what) ? "OP/s" : "FLOP/s");

export function figureText(id: string, value: number): string {
  if (id.endsWith("_ops_per_s")) return arithmetic(value, id);
  if (id.endsWith("_bytes_per_s")) return bandwidth(value);
  if (id.endsWith("_per_cycle")) return `${brief(value)}\u00a0B/cycle`;
  if (id.endsWith("_hz")) return `${count(value / 1e6)}\u00a0MHz`;
  if (id === "power_watts") return `${count(value)}\u00a0W`;
  if (id === "dram_bytes") return prefixed(value, "B");
  return id.includes("_bytes") ? binarySize(value) : count(value);
}

export function figureValue({ device }: Profile, id: string): number | undefined {
  const figure = device.figures[id];
  return figure && "value" in figure ? figure.value : undefined;
}

// As the models take it, which is also what an edit starts from.
export const modelValue = (report: ProfileReport, id: string): number | undefined =>
  report.model_figures[id] ?? figureValue(report.profile, id);

export const peakText = ({ figure, measured, lower_bound }: Peak): string =>
  (lower_bound ? "≥\u00a0" : "") + figureText(figure, measured);

// Not the name of a type.
export const capitalised = (label: string): string =>
  label.replace(/^[a-z](?=[a-z]+\b)/, (letter) => letter.toUpperCase());

// "bf16 matrix into fp32", "cold copy"
export function experiment({ kind, access, cache, space, dtype, acc_dtype }: Measurement): string {
  if (kind === "launch") return "launch overhead";
  if (kind === "memory")
    return `${space === "shared" ? "shared-memory" : (cache ?? "memory")} ${access ?? ""}`.trim();
  const unit = kind === "compute" ? "vector" : "matrix";
  return [dtype, unit, acc_dtype && `into ${acc_dtype}`].filter(Boolean).join(" ");
}

export function resultText({ kind, value, dtype, lower_bound }: Measurement): string {
  if (value === undefined) return "";
  if (kind === "launch") return time(value * 1e6);
  return (lower_bound ? "≥\u00a0" : "") + (kind === "memory" ? bandwidth(value) : arithmetic(value, dtype));
}

export const STATUSES: Record<Measurement["status"], string> = {
  ok: "Measured",
  unsupported: "Unsupported",
  no_timing: "No timing",
  allocation: "Out of memory",
  launch: "Did not launch",
  implausible: "Implausible",
};

export const profileFile = (profile: Profile): [name: string, text: string] => [
  `${
    profile.device.name
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "-")
      .replace(/^-|-$/g, "") || "profile"
  }.json`,
  `${JSON.stringify(profile, null, 2)}\n`,
];
