import type { ViewComponent } from "../../shell/views.ts";
import type { State } from "../../state/state.ts";

export const title = "Devices";

export const acceptsCpu = true;

export const load = async (): Promise<ViewComponent> => (await import("./DevicesView.tsx")).DevicesView;

export const reveals = (state: State): string[] => [
  ...(state.versus_profile ? ["the whole profile of the compared device"] : []),
  "the problem",
  "your options",
];
