// The Rank view's inputs. Each key is the request's name for the field.
import { choices, type FieldSpec } from "../../components/Field.tsx";
import {
  COPIES,
  dtypeField,
  familyField,
  GROUP_SIZE,
  LAYOUTS,
  namesNvfp4,
  OVERRIDES,
  orDefault,
  SCHEMES,
  SIZES,
  TYPES,
} from "../../components/fields.ts";

export interface Group {
  title: string;
  fields: readonly FieldSpec[];
}

const PROBLEM: Group = {
  title: "Problem",
  fields: [
    {
      key: "batch",
      label: "Batch",
      input: "numeric",
      placeholder: "1",
      hint: "Independent products in one launch.",
    },
    {
      key: "groups",
      label: "Groups",
      input: "numeric",
      placeholder: "1",
      hint: "Experts that share the m rows evenly, each with its own B.",
    },
    {
      key: "layout",
      label: "Layout",
      input: LAYOUTS,
      hint: "Row- or column-major, for A and then B.",
    },
    {
      key: "acc_dtype",
      label: "Accumulator",
      input: orDefault("Usual", choices("fp32", "fp16", "fp64", "int32")),
    },
    { key: "out_dtype", label: "Type of C", input: orDefault("Usual", [...TYPES, ...choices("int32")]) },
    { key: "accumulate", label: "Accumulate into C", input: "switch", hint: "C is read as well as written." },
    { key: "copies", ...COPIES },
  ],
};

export const QUANTISATION: Group = {
  title: "Quantisation",
  fields: [
    {
      key: "quantises_a",
      label: "Quantise activations",
      input: "switch",
      hint: "The time includes the kernel that turns 16-bit activations into an 8- or 4-bit A.",
    },
    { key: "group_size", ...GROUP_SIZE },
    {
      key: "zero_points",
      label: "Zero points",
      input: "switch",
      startsOn: ({ dtype, b_dtype, scales }) => [dtype, b_dtype].includes("awq") && scales !== "none",
      hint: "Each group of weights has one beside its scale.",
    },
    {
      key: "b_dtype",
      label: "Type of B",
      input: orDefault("As the type says", [...TYPES, ...SCHEMES]),
      hint: "For weights that differ from A.",
    },
    {
      key: "scales",
      label: "Block scales",
      input: orDefault("As the type says", [
        ["none", "none"],
        ["block", "block: 1x128 of A, 128x128 of B"],
        ["group", "group: 1x128 of each"],
        ["mx", "mx: a byte for 32 along k"],
        ["nvfp4", "nvfp4: a byte for 16 along k"],
      ]),
      hint: "Those that the main loop applies; a 16-bit A has none. Per-tensor and per-row scales count as none.",
    },
  ],
};

export const RANKING: Group = {
  title: "Ranking",
  fields: [
    {
      key: "pins",
      label: "Pins",
      placeholder: "block_k=64 stages=4",
      hint: "Parameters to hold fixed: block_m, block_n, block_k, stages, warps, cluster, split_k, group_m, schedule or instruction.",
    },
    {
      key: "top",
      label: "Rows",
      input: "numeric",
      placeholder: "10",
      hint: "How many configs to show and export.",
    },
    {
      key: "model",
      label: "Model",
      input: orDefault("Physical", [["closed-form", "Closed form"]]),
      hint: "The physical model is fitted on measurements. The closed form is a short formula, and less accurate.",
    },
    {
      key: "portfolio",
      label: "Portfolio",
      input: "switch",
      startsOn: (state) => state.family === "triton" || (state.family === "" && !namesNvfp4(state)),
      hint: "The fastest config and varied alternatives, in case the model is wrong. Otherwise, the fastest few.",
    },
  ],
};

export const KERNEL: Group = {
  title: "Your kernel",
  fields: [
    {
      key: "split_k",
      label: "Split-K",
      input: "switch",
      hint: "Your Triton kernel can split k among blocks, which helps shapes with few tiles.",
    },
    {
      key: "triton_release",
      label: "Triton release",
      input: "decimal",
      placeholder: "3.6",
      hint: "Releases differ in the shared memory that they allocate.",
    },
    {
      key: "form",
      label: "Triton kernel form",
      input: orDefault("Plain", [
        ["persistent", "Persistent"],
        ["tma", "TMA descriptors"],
        ["persistent_tma", "Persistent, with TMA"],
      ]),
      hint: "A persistent block loops over tiles; TMA loads them through tensor descriptors.",
    },
    {
      key: "divisible_by_16",
      label: "Sizes divide by 16",
      input: orDefault("As the shape says", [
        ["true", "Yes"],
        ["false", "No"],
      ]),
      hint: "Triton pipelines its loads only if it knows that sizes and strides do.",
    },
    {
      key: "reserved_shared_bytes",
      label: "Reserved shared bytes",
      input: "numeric",
      placeholder: "0",
      hint: "Shared memory to leave free for your own epilogue.",
    },
  ],
};

export const GROUPS: readonly Group[] = [
  PROBLEM,
  QUANTISATION,
  RANKING,
  KERNEL,
  { title: "GPU overrides", fields: OVERRIDES },
];

export const FIELDS: readonly FieldSpec[] = [
  ...SIZES,
  dtypeField(),
  familyField(),
  ...GROUPS.flatMap(({ fields }) => fields),
];
