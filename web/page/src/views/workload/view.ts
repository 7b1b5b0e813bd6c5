import type { FileIntake, ViewComponent } from "../../shell/views.ts";
import { holdFiles } from "../../state/files.ts";
import { carriesShapes, FILTER_KEYS, WORKLOAD_SCOPE } from "../../state/scopes.ts";
import { cleared, type State } from "../../state/state.ts";

export const title = "Workload";

export const load = async (): Promise<ViewComponent> => (await import("./WorkloadView.tsx")).WorkloadView;

export const reveals = (state: State): string[] => [
  ...(state.workload_compare_profile ? ["the second GPU's whole profile"] : []),
  ...(state.workload_example ? ["which example you chose"] : []),
  ...(state.workload_carried.includes('config.json"') ? ["the model's config (its sizes and types)"] : []),
  ...(carriesShapes(state.workload_carried)
    ? ["the merged shapes (their names, calls, times and kernels)"]
    : []),
  "your options",
];

export const withholds = (state: State): string[] => (state.workload_files ? ["your files themselves"] : []);

// The core's reason, by the files' ticket.
export const whyUncarried = new Map<string, string | undefined>();

export function linkWarning({ workload_files, workload_carried }: State): string | undefined {
  if (!workload_files || workload_carried) return undefined;
  const reason = whyUncarried.get(workload_files) ?? "Share it again once there is a plan.";
  return `This link holds your options, but no workload. ${reason}`;
}

export const NO_FILTERS = cleared(FILTER_KEYS);

export const NO_WORKLOAD = cleared([...WORKLOAD_SCOPE.subject, ...WORKLOAD_SCOPE.settings]);

export const intake: FileIntake = {
  kind: "workload",
  findGpu: async (trace, signal) => (await import("./request.ts")).gpuOf(trace, signal),
  take: (files) => ({
    changes: { ...cleared(WORKLOAD_SCOPE.subject), workload_files: holdFiles(files) },
  }),
  firstQuestion: async (state) => (await import("./request.ts")).questionOf(state),
};
