// Small files to try the view on.
import type { TextFile } from "../../components/Download.tsx";
import type { State } from "../../state/state.ts";
import { MODELS } from "./models.ts";

export interface WorkloadExample {
  label: string;
  file: TextFile;
  changes?: Partial<State>;
  caveat?: string;
}

// In BLAS order: features, tokens, depth, and how often. A server's batches have any number of tokens.
const LAYERS = [
  [6144, 4096, 32],
  [4096, 4096, 32],
  [28672, 4096, 32],
  [4096, 14336, 32],
  [50257, 4096, 1],
] as const;
const BATCHES = [
  [1, 300],
  [9, 220],
  [33, 160],
  [130, 60],
  [520, 24],
  [1100, 12],
  [2077, 6],
  [4096, 3],
] as const;

const PROFILE = BATCHES.flatMap(([tokens, batches]) =>
  LAYERS.map(
    ([features, depth, layers]) =>
      `- { function: matmul, M: ${features}, N: ${tokens}, K: ${depth}, transA: T, transB: N, batch_count: 1, ` +
      `a_type: bf16_r, b_type: bf16_r, d_type: bf16_r, call_count: ${batches * layers} }\n`,
  ),
);

const TUNED = `Validator,GCN_ARCH_NAME,gfx942:sramecc+:xnack-
GemmTunableOp_Half_TN,tn_10240_16_8192_ld_8192_8192_10240,Default,0.071
GemmTunableOp_Half_TN,tn_8192_16_28672_ld_28672_28672_8192,Default,0.24
GemmTunableOp_Half_TN,tn_10240_2050_8192_ld_8192_8192_10240,Default,0.93
GemmTunableOp_Half_TN,tn_8192_2050_28672_ld_28672_28672_8192,Default,2.9
GemmTunableOp_Half_TN,tn_32001_2050_8192_ld_8192_8192_32001,Default,inf
GemmStridedBatchedTunableOp_Half_NN,nn_128_2050_2050_B_64_ld_128_2050_128,Default,0.41
GemmTunableOp_c10::complex<float>_NN,nn_64_64_64_ld_64_64_64,Default,0.009
`;

export const LOGS: Readonly<Record<string, WorkloadExample>> = {
  log: { label: "A hipBLASLt log", file: { name: "hipblaslt.yaml", text: PROFILE.join("") } },
  tuned: {
    label: "A TunableOp file",
    file: { name: "tunableop_results0.csv", text: TUNED },
    changes: { device: "mi300x", profile: "", workload_same_device: "true" },
    caveat: "This file's times are invented, to show a worklist. They say nothing about any GPU.",
  },
};

const CONFIGS = Object.entries(MODELS).map(([id, { label, config }]) => {
  const name = `${label.toLowerCase().replaceAll(" ", "-")}.json`;
  return [id, { label, file: { name, text: `${JSON.stringify(config, null, 2)}\n` } }];
});

export const EXAMPLES: Readonly<Record<string, WorkloadExample>> = {
  ...Object.fromEntries(CONFIGS),
  ...LOGS,
};
