// What a report's field means, where its name does not say: by type, and then by one or more fields. Each note
// continues a sentence that opens with those names. generators/reports.ts fails on a name that the schema lacks.
export const FIELD_NOTES: Record<string, Record<string, string>> = {
  Asked: { command: "is the `rooftile` line that asks the same." },
  Problem: { scheme: "is the quantisation's name." },
  ConfigParameters: { "schedule instruction": "are empty at the default." },
  Prediction: {
    "low_us high_us": "bound the 80% range.",
    validated: "says that `rests_on` is `this_gpu`.",
    needs: "is what your kernel must support.",
    is_heuristic_pick: "says that DeepGEMM itself would launch it.",
  },
  Breakdown: {
    "main_loop_us epilogue_us wave_loss_us launch_us correction_us":
      "add up to the time, and the fields before them overlap.",
    quantise_us: "is a part of the epilogue.",
  },
  SplitKGain: { speedup: "is given where a Triton kernel would gain 5% or more." },
  WhyNotReport: { offered: "says that the config is a candidate." },
  SweepPoint: { chosen_us: "is null where the config cannot launch." },
  Cover: { points: "have a place in `configs` as their `config`." },
  Exported: { variable: "is the environment variable by which an engine finds the files." },
  ExpertLoad: {
    "rows touched": "are the expected rows and active experts on the busiest GPU.",
    rows_by_expert: "is a typical batch, busiest first, sampled to 128 experts.",
  },
  Accuracy: { "top1 top5 portfolio5 worst": "are null if no problem has two configs." },
  Density: { cells: "are `[measured bin, predicted bin, count]`, and bin 0 starts at 1 µs." },
  Measurement: {
    value: "is in bytes/s, operations/s or seconds, and is there only if the status is `ok`.",
    spread: "is how far the median sample's time lies above the best.",
  },
  ProbeReport: { measurements: "are all `unsupported`, since only the command can measure." },
  IdentifyReport: { notice: "is what was assumed." },
  BandsReport: {
    "split_ns gather_ns": "are the first cut and the final gather, and are part of the copies.",
    "unsplit_ns reference_plan_ns": "are priced by the default model.",
  },
  BandRows: { input_cuts: "and the others are given for up to 4,096 bands a layer, and 65,536 in all." },
  BridgeCoverage: { arch: "is null for a `master_results.csv` alone." },
  BridgeShape: { predicted_kernels: "counts from the start of its group's `kernels`." },
  Diagnosis: { plan: "is for the first few kernels together." },
  DiagnosisReport: { digest: "can be sent back in place of the files." },
  TraceSteps: { "step_us idle_us": "are the median step's." },
  KernelOperation: { "flops bytes measured_us predicted_us": "are means for one launch." },
  TileRanking: {
    names_block_k: "is false if the kernel's name lacks it, and `current` then has the best one.",
  },
  RecogniseReport: { kinds: "are told from a file's first 64 KiB, the likeliest first." },
  WorkloadReport: { shapes: "are in order of falling `share` of their own step's GEMMs." },
  WorkloadTotals: { step: "is the longest step, whose GEMMs the times cover, or null for logs and tables." },
  WorkloadStep: { file: "is a place in `files`.", other: "is the GPU of `compare`." },
  StepOnGpu: { left_out: "names what the time does not include." },
  StepMemory: { fits_with: "is the least parallelism that fits. The bytes are one GPU's." },
  StepOp: { predicted_us: "is for one call.", "total_us share": "are for all." },
  DecodeCurve: { memory_limit: "is the most that fits, or null if memory lasts." },
  ExpertGemm: { touched_experts: "are on the busiest GPU, whose rows are the shape's `m`." },
};
