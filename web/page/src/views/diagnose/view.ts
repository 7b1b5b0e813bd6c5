import { slowLane } from "../../engine/lane.ts";
import type { FileIntake, ViewComponent } from "../../shell/views.ts";
import { heldFiles, holdFiles } from "../../state/files.ts";
import { RUN_KEYS } from "../../state/keys.ts";
import type { State } from "../../state/state.ts";
import { cleared } from "../../state/state.ts";

export const title = "Diagnose";

export const NO_RUN = cleared(RUN_KEYS);

export const acceptsCpu = true;

export const load = async (): Promise<ViewComponent> => (await import("./DiagnoseView.tsx")).DiagnoseView;

export function reveals(state: State): string[] {
  const summary = "a summary of the first kernels (their names, shapes, times and counters)";
  return [...(state.diagnose_digest ? [summary] : []), "what you typed"];
}

export const withholds = (state: State): string[] => (state.diagnose_files ? ["your files"] : []);

export const openRun = (files: readonly File[]): Partial<State> => ({
  ...NO_RUN,
  diagnose_files: holdFiles(files),
});

export const intake: FileIntake = {
  kind: "profiler",
  matchesModel: (state) => heldFiles(state.diagnose_files) ?? [],
  take: (files) => ({ changes: openRun(files) }),
  async firstQuestion(state) {
    const { filesOf, requestOf } = await import("./request.ts");
    return { lane: slowLane, request: requestOf(state) ?? { command: "diagnose" }, files: filesOf(state) };
  },
};
