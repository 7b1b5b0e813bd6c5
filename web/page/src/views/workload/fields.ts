// The view's controls.
import type { DeviceSummary, WorkloadStep } from "@rooftile/wasm";
import { type Choice, choices, type FieldSpec } from "../../components/Field.tsx";
import {
  COPIES,
  dtypeField,
  ENGINE,
  EXPORT_NAMES,
  FAMILY_NAMES,
  familyField,
  GROUP_SIZE,
  LAYOUTS,
  orDefault,
  ROUTING,
} from "../../components/fields.ts";

// The files may decide the default.
export const family = (device?: DeviceSummary): FieldSpec => ({
  ...familyField(device, false),
  key: "workload_family",
});
export const dtype = (device?: DeviceSummary): FieldSpec => ({
  ...dtypeField(device),
  key: "workload_dtype",
  label: "Type, if not given",
});

export const TOKENS: FieldSpec = {
  key: "workload_tokens",
  label: "Tokens per pass",
  placeholder: "1,64,2048",
  hint: "A step for each count: decode up to 256, and otherwise prefill.",
};

// What is left empty follows from the rest, as the decode step shows.
export const batchFields = (decode?: WorkloadStep): FieldSpec[] => [
  { key: "workload_prompts", label: "Prompts", placeholder: "16x1024" },
  { key: "workload_output_tokens", label: "Output tokens", input: "numeric", placeholder: "256" },
  { key: "workload_batch", label: "Batch", input: "numeric", placeholder: decode && `${decode.sequences}` },
  { key: "workload_context", label: "Context", input: "numeric", placeholder: decode && `${decode.context}` },
  { key: "workload_tp", label: "Tensor-parallel GPUs", input: "numeric", placeholder: "1" },
];
export const EP: FieldSpec = {
  key: "workload_ep",
  label: "Expert-parallel GPUs",
  input: "numeric",
  placeholder: "1",
};
export const KV_DTYPE: FieldSpec = {
  key: "workload_kv_dtype",
  label: "KV cache",
  input: orDefault("As the checkpoint has it", choices("bf16", "fp16", "fp8")),
};
export const EXPERTS: readonly FieldSpec[] = [
  { key: "workload_engine", ...ENGINE, hint: "Whose MoE kernel runs the experts." },
  { key: "workload_routing", ...ROUTING },
  {
    key: "workload_fuse_shared_experts",
    label: "Fuse shared experts",
    input: orDefault("As the engine does", [
      ["true", "On"],
      ["false", "Off"],
    ]),
    hint: "They then run in the MoE kernel, as more routed experts.",
  },
];
export const UNFUSED: FieldSpec = {
  key: "workload_unfused",
  label: "Unfused projections",
  input: "switch",
  hint: "Q, K and V stay apart, and so do gate and up.",
};
export const COMPARE: FieldSpec = { key: "workload_compare", label: "Compare with" };
export const COMPARE_FAMILY: FieldSpec = {
  key: "workload_compare_family",
  label: "Its family",
  input: orDefault("The same", Object.entries(FAMILY_NAMES)),
};
export const RARE: readonly FieldSpec[] = [
  {
    key: "workload_column_major",
    label: "Column-major",
    input: "switch",
    hint: "A plain table or list is in BLAS order, so m and n are swapped.",
  },
  {
    key: "workload_layout",
    label: "Layout, if not given",
    input: LAYOUTS,
  },
  { key: "workload_group_size", ...GROUP_SIZE },
  {
    key: "workload_quantises_a",
    label: "Quantising activations",
    input: orDefault("Included for a model", [
      ["true", "Included"],
      ["false", "Left out"],
    ]),
    hint: "The kernel that turns 16-bit activations into an 8- or 4-bit A.",
  },
  { key: "workload_copies", ...COPIES },
  {
    key: "workload_pins",
    label: "Pins",
    placeholder: "block_k=64 stages=3",
    hint: "Parameters to hold fixed for every shape.",
  },
  {
    key: "workload_split_k",
    label: "Split-K",
    input: "switch",
    hint: "Your Triton kernel can split k among blocks, which helps shapes with few tiles.",
  },
];

export const SAME_DEVICE: FieldSpec = {
  key: "workload_same_device",
  label: "The file's times are from this GPU",
  input: "switch",
};

// Those that only a model takes.
export const MODEL_FIELDS: readonly FieldSpec[] = [
  ...batchFields(),
  EP,
  KV_DTYPE,
  TOKENS,
  ...EXPERTS,
  UNFUSED,
];

export const PLAN_FIELDS: readonly FieldSpec[] = [
  family(),
  dtype(),
  ...MODEL_FIELDS,
  COMPARE,
  COMPARE_FAMILY,
  ...RARE,
  SAME_DEVICE,
];

export const TOP: FieldSpec = {
  key: "workload_top",
  label: "How many",
  input: [
    ["", "The fewest within the loss"],
    ...[1, 2, 3, 4, 6, 8, 12, 16, 32].map((most): Choice => [String(most), `Up to ${most}`]),
  ],
};
export const MAX_LOSS: FieldSpec = { key: "workload_max_loss", label: "Allowed loss", placeholder: "5%" };
export const NAMES: FieldSpec = { key: "workload_names", ...EXPORT_NAMES };
