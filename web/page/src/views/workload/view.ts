import type { FileIntake, ViewComponent } from "../../shell/views.ts";
import { holdFiles } from "../../state/files.ts";
import type { State } from "../../state/state.ts";

export const title = "Workload";

export const load = async (): Promise<ViewComponent> => (await import("./WorkloadView.tsx")).WorkloadView;

export const reveals = (state: State): string[] => [
  state.workload_files ? "your options, but nothing of your files" : "your options",
  ...(state.workload_compare_profile ? ["the second GPU's profile"] : []),
];

export const NO_FILTERS = { workload_search: "", workload_type: "", workload_limiter: "", workload_only: "" };

// What was said of one file does not hold for the next.
export const NO_WORKLOAD: Partial<State> = {
  ...NO_FILTERS,
  workload_files: "",
  workload_example: "",
  workload_same_device: "",
  workload_column_major: "",
  workload_tokens: "",
  workload_tp: "",
  workload_unfused: "",
  workload_sort: "",
  workload_target: "",
};

export const intake: FileIntake = {
  kind: "workload",
  take: (files) => ({ changes: { ...NO_WORKLOAD, workload_files: holdFiles(files) } }),
};
