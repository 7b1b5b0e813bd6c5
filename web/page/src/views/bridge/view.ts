import type { FileIntake, ViewComponent } from "../../shell/views.ts";
import { holdFiles } from "../../state/files.ts";
import type { State } from "../../state/state.ts";

export const title = "Bridge";

export const acceptsCpu = true;

export const load = async (): Promise<ViewComponent> => (await import("./BridgeView.tsx")).BridgeView;

export const reveals = (): string[] => ["your options"];

export const withholds = (state: State): string[] => (state.bridge_files ? ["your files"] : []);

export const intake: FileIntake = {
  kind: "bridge",
  also: "workload",
  decisive: true, // Most of a sweep's files are lists of shapes too.
  take: (files) => ({ changes: { bridge_files: holdFiles(files) } }),
};
