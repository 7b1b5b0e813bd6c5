import type { FileIntake, ViewComponent } from "../../shell/views.ts";
import { holdFiles } from "../../state/files.ts";
import { FILTER_KEYS, WORKLOAD_SCOPE } from "../../state/scopes.ts";
import { cleared, type State } from "../../state/state.ts";

export const title = "Workload";

export const load = async (): Promise<ViewComponent> => (await import("./WorkloadView.tsx")).WorkloadView;

export const reveals = (state: State): string[] => [
  ...(state.workload_compare_profile ? ["the second GPU's whole profile"] : []),
  ...(state.workload_example ? ["which example you chose"] : []),
  "your options",
];

export const withholds = (state: State): string[] => (state.workload_files ? ["your files"] : []);

export const NO_FILTERS = cleared(FILTER_KEYS);

export const NO_WORKLOAD = cleared([...WORKLOAD_SCOPE.subject, ...WORKLOAD_SCOPE.settings]);

export const intake: FileIntake = {
  kind: "workload",
  take: (files) => ({ changes: { workload_example: "", workload_files: holdFiles(files) } }),
  firstQuestion: async (state) => (await import("./WorkloadView.tsx")).questionOf(state),
};
