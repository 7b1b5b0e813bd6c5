import type { FileIntake, ViewComponent } from "../../shell/views.ts";
import { readText } from "../../state/files.ts";
import { linkHoldsTimings } from "../../state/link.ts";
import type { State } from "../../state/state.ts";

// A larger file would not fit in a tab's memory beside its copies. The command line streams it.
const MAX_FILE_MIB = 128;

export const title = "Accuracy";

export const acceptsCpu = true;

export const load = async (): Promise<ViewComponent> => (await import("./AccuracyView.tsx")).AccuracyView;

export function reveals(state: State): string[] {
  if (linkHoldsTimings(state)) return [`every row of ${state.timings_name}`];
  return state.timings_name ? [`the name of ${state.timings_name} (its rows are too many for a link)`] : [];
}

export const intake: FileIntake = {
  kind: "timings",
  async take([file, ...others]) {
    return {
      changes: { timings_name: file.name, timings: await readText(file, MAX_FILE_MIB) },
      notice: others.length > 0 ? `Accuracy reads one file at a time, and took ${file.name}.` : undefined,
    };
  },
};
