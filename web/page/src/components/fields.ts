// Inputs that more than one view has.
import type { DeviceSummary, Family } from "@rooftile/wasm";
import { type Choice, choices, type FieldSpec } from "./Field.tsx";

export const TYPES = choices("bf16", "fp16", "fp8", "fp4", "int8", "int4", "tf32", "fp32", "fp64");

export const FAMILY_NAMES: Record<Family, string> = {
  triton: "Triton",
  cutlass2: "CUTLASS 2",
  cutlass3: "CUTLASS 3",
  deepgemm: "DeepGEMM",
  ck: "CK Tile",
  tensile: "Tensile",
  library: "Tuned library",
};

export const orDefault = (label: string, others: readonly Choice[]): Choice[] => [["", label], ...others];

// What the GPU lacks can still be chosen, and the core then says what to use instead.
function marked([value, label]: Choice, available: readonly string[] | undefined): Choice {
  return [value, available?.includes(value) === false ? `${label} (not on this GPU)` : label];
}

export function dtypeField(device?: DeviceSummary): FieldSpec {
  const types = TYPES.map((type) => marked(type, device?.dtypes));
  return { key: "dtype", label: "Type", input: orDefault(`${device?.default_dtype ?? ""} (default)`, types) };
}

export function familyField(device?: DeviceSummary): FieldSpec {
  const { triton, ...others } = FAMILY_NAMES;
  const families = Object.entries(others).map((family) => marked(family, device?.families));
  return { key: "family", label: "Kernel family", input: orDefault(triton, families) };
}

export const LAYOUTS = orDefault("rc, a linear layer", choices("rr", "cr", "cc"));

export const EXPORT_NAMES = {
  label: "Your parameter names",
  placeholder: "BM, BN, BK, GROUP_M, SPLIT_K",
  hint: "Usual names in any order, or others as block_m=X. Naming SPLIT_K turns split-K on.",
} as const;

export const OVERRIDES: readonly FieldSpec[] = [
  { key: "sms", label: "SMs", input: "numeric", hint: "Fewer, if some are kept for communication." },
  { key: "clock_mhz", label: "Clock, MHz", input: "decimal", hint: "For a locked or throttled clock." },
  { key: "dram_gbps", label: "DRAM, GB/s", input: "decimal", hint: "For a card with other memory." },
];

export const SIZES: readonly FieldSpec[] = (["m", "n", "k"] as const).map((key) => ({
  key,
  label: key,
  input: "numeric",
}));
