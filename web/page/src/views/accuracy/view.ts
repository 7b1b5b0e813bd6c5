import { slowLane } from "../../engine/lane.ts";
import type { FileIntake, ViewComponent } from "../../shell/views.ts";
import { holdText, readText } from "../../state/files.ts";
import { linkHoldsTimings } from "../../state/link.ts";
import type { State } from "../../state/state.ts";

// A larger file would not fit in a tab's memory beside its copies. The command line streams it.
const MAX_FILE_MIB = 128;

export const title = "Accuracy";

export const acceptsCpu = true;

export const load = async (): Promise<ViewComponent> => (await import("./AccuracyView.tsx")).AccuracyView;

export function reveals(state: State): string[] {
  if (linkHoldsTimings(state)) return [`every row of ${state.timings_name}`, "your options"];
  return state.timings_name ? [`the name of ${state.timings_name}`, "your options"] : [];
}

export const withholds = (state: State): string[] =>
  state.timings_name && !linkHoldsTimings(state) ? ["that file's rows, which are too many"] : [];

export const intake: FileIntake = {
  kind: "timings",
  async take([file, ...others]) {
    const timings = await readText(file, MAX_FILE_MIB);
    const timings_ticket = linkHoldsTimings({ timings }) ? "" : holdText(timings);
    return {
      changes: { timings_name: file.name, timings, timings_ticket },
      notice: others.length > 0 ? `Accuracy reads one file at a time, and took ${file.name}.` : undefined,
    };
  },
  firstQuestion: async (state) => ({
    lane: slowLane,
    request: (await import("./request.ts")).requestOf(state),
  }),
};
