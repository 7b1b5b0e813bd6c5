// The report of `bridge`. docs/json.md explains the fields.

export type BridgeOutcome = "verified" | "wrong" | "never_ran" | "unsupported" | "not_attempted";
export type BridgeReach = "all_kernels" | "some_kernels" | "no_kernel" | "unsupported";

export interface BridgeTally extends Record<"rows" | "disagreements" | "partly_wrong" | "oversize", number> {
  outcomes: Record<BridgeOutcome, number>;
  predicted: Record<BridgeReach, number>;
}

export interface BridgeGroup extends BridgeTally {
  dtype: string;
  layout: string;
  kernels: string[]; // Those that accept a shape are the first `predicted_kernels`.
}

export interface BridgeShape
  extends Record<
      "row" | "m" | "n" | "k" | "problem_idx" | "predicted_kernels" | "kernels_ok" | "verified_count",
      number
    >,
    Record<
      | "shape_name"
      | "id_csv_entry"
      | "dtype"
      | "layout"
      | "status"
      | "why_not"
      | "remedy"
      | "caution"
      | "reason",
      string
    > {
  predicted: BridgeReach;
  outcome: BridgeOutcome;
  disagrees: boolean;
  needs_attention: boolean;
  working_kernel: string | null;
  best_tflops: number | null;
}

export interface BridgeReport extends BridgeTally {
  stage: "export" | "report";
  arch: string;
  answer: string;
  command: string;
  // The sweep's folder, and the command that runs it. Merged results alone have neither.
  folder?: string;
  run_command?: string;
  notes: string[];
  warnings: string[];
  groups: BridgeGroup[];
  files: { name: string; text?: string }[];
  shapes: BridgeShape[];
}

export type BridgeSettings = Partial<Record<"arch" | "dtype" | "column_major" | "tokens" | "tp", string>> & {
  top?: number;
  with_text?: boolean;
};
