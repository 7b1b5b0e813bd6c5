// The view's inputs. After the prefix, a key is the request's, and with hyphens the command's option.
import { choices, type FieldSpec } from "../../components/Field.tsx";
import { orDefault, SCHEMES, TYPES } from "../../components/fields.ts";
import type { Key } from "../../state/state.ts";

export const PREFIX = "diagnose_";

const number = (key: Key, label: string, more?: Partial<FieldSpec>): FieldSpec => ({
  key,
  label,
  input: "decimal",
  ...more,
});

export const FIGURES: readonly FieldSpec[] = [
  number("diagnose_compute_pct", "Compute, % of peak"),
  number("diagnose_memory_pct", "Memory, % of peak"),
  number("diagnose_dram_pct", "DRAM, %"),
  number("diagnose_l2_pct", "L2, %"),
  number("diagnose_matrix_pct", "Matrix units, %"),
  number("diagnose_occupancy_pct", "Occupancy, %"),
  number("diagnose_waves", "Waves"),
  number("diagnose_duration_us", "One launch, µs"),
  number("diagnose_calls", "Launches"),
];

export const GEMM: readonly FieldSpec[] = [
  { key: "diagnose_shape", label: "Shape", placeholder: "MxNxK", hint: "Row-major: C[m,n] = A[m,k] B[k,n]." },
  number("diagnose_batch", "Batch", { placeholder: "1" }),
  {
    key: "diagnose_dtype",
    label: "Type",
    input: orDefault("From the kernel's name", [...TYPES, ...SCHEMES]),
  },
  { key: "diagnose_kernel", label: "Kernel", hint: "Part of its name. Otherwise, the longest GEMM." },
];

// In the place of those, once a model's config is matched.
export const MODEL: readonly FieldSpec[] = [
  number("diagnose_batch", "Batch", { hint: "Sequences that decode together." }),
  number("diagnose_context", "Context", { hint: "Tokens that each holds, on average." }),
  { key: "diagnose_prompts", label: "Prompts", placeholder: "2048,512", hint: "Their lengths, in prefill." },
  number("diagnose_tp", "Tensor-parallel GPUs"),
  number("diagnose_ep", "Expert-parallel GPUs", { placeholder: "1" }),
  {
    key: "diagnose_kv_dtype",
    label: "KV cache",
    input: orDefault("As the checkpoint has it", choices("bf16", "fp16", "fp8")),
  },
];

export const THRESHOLDS: readonly FieldSpec[] = [
  number("diagnose_high_pct", "High, %", { placeholder: "80", hint: "A unit this busy binds." }),
  number("diagnose_low_pct", "Low, %", { placeholder: "60", hint: "Both under it is latency." }),
  number("diagnose_margin_pct", "Margin, points", {
    placeholder: "10",
    hint: "The lead that one side needs.",
  }),
  number("diagnose_near_roof_pct", "Near the roof, %", { placeholder: "40", hint: "Low, without counters." }),
  number("diagnose_short_us", "Short, µs", { placeholder: "10", hint: "A launch under this is short." }),
  number("diagnose_many_launches", "Many launches", { placeholder: "10", hint: "Short ones, in the run." }),
];

export const ALL_FIELDS: readonly FieldSpec[] = [...FIGURES, ...GEMM, ...MODEL, ...THRESHOLDS];
