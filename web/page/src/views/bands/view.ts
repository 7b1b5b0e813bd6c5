import { quickLane, slowLane } from "../../engine/lane.ts";
import type { FileIntake, ViewComponent } from "../../shell/views.ts";
import { readText } from "../../state/files.ts";
import type { State } from "../../state/state.ts";

const MAX_FILE_MIB = 1;

export const title = "Bands";

export const acceptsCpu = true;

export const load = async (): Promise<ViewComponent> => (await import("./BandsView.tsx")).BandsView;

export const reveals = (state: State): string[] => [
  state.bands_network ? "every layer of your network" : "which preset you chose",
  "your options",
];

// What was said of the last network's input does not hold for another.
export const NEW_NETWORK = {
  bands_preset: "",
  bands_network: "",
  bands_preset_workers: "",
  bands_channels: "",
  bands_height: "",
  bands_width: "",
  bands_previous_depth: "",
  bands_layer: "",
} as const;

export const intake: FileIntake = {
  kind: "network",
  async take([file, ...others]) {
    const bands_network = await readText(file, MAX_FILE_MIB);
    return {
      changes: { ...NEW_NETWORK, bands_workers: "", bands_batch: "", bands_network },
      notice: others.length > 0 ? `Bands plans one network at a time, and took ${file.name}.` : undefined,
    };
  },
  async firstQuestion(state) {
    const read = state.profile
      ? await quickLane.ask({ command: "profile", device: state.profile })
      : undefined;
    const isCpu = !!read && "report" in read && read.report.kind === "cpu";
    return { lane: slowLane, request: (await import("./network.ts")).requestOf(state, isCpu) };
  },
};
