// What the shell needs of a view. Its view.ts exports these members, and is part of the first download, so it
// imports anything large only inside `load` and `take`.
import type { Command, DeviceSummary, FileKind, Request } from "@rooftile/wasm";
import type { FunctionComponent } from "preact";
import type { Lane, Reading } from "../engine/lane.ts";
import type { State, ViewId } from "../state/state.ts";

export interface ViewProps {
  state: State;
  device: DeviceSummary | undefined; // Absent until it is read, and if it cannot be.
  catalogue: readonly DeviceSummary[];
}

export type ViewComponent = FunctionComponent<ViewProps>;

export interface Refusal {
  refusal: string;
  elsewhere?: string; // A link that only its own site can open.
  anyway?: Partial<State>; // What opens the files, for a fault that the view's options may mend.
  crashed?: boolean;
}

export type Taken = { changes: Partial<State>; notice?: string } | Refusal;

// What a view asks the core first, once it has its files.
export interface FirstQuestion {
  lane: Lane;
  request: Request<Command>;
  files?: readonly File[];
}

export interface FileIntake {
  kind: FileKind;
  also?: FileKind; // Another that it takes, but only while it is the open view.
  // With this, the header turns to the GPU that a trace names. It reads one whose opening names none.
  findGpu?(trace: Reading, signal: AbortSignal): Promise<string | undefined>;
  decisive?: boolean; // One such file claims its folder, whatever else that holds.
  // It takes a model's config with files of its kind. Gives those that are open, for a config that comes alone.
  matchesModel?(state: State): readonly File[];
  // Files of that kind come first, then those of no known kind that came with them. The shell adds the view
  // itself to the changes, and shows what is thrown as a refusal.
  take(files: [File, ...File[]]): Taken | Promise<Taken>;
  // The shell asks it, and makes the changes only if the files could be read. By default it is the request named
  // as the view is, with the view's keys less their prefix, on the files of its ticket.
  firstQuestion?(state: State): Promise<FirstQuestion>;
}

export interface View {
  title: string;
  load(): Promise<ViewComponent>;
  // What a link to it lets others read, besides the GPU: ["the problem", "your options"].
  reveals(state: State): string[];
  withholds?(state: State): string[]; // What it shows, and a link lacks: ["your files"].
  linkWarning?(state: State): string | undefined; // Why a link would not show what the view does.
  intake?: FileIntake;
  // While it is open, it may fill its form from files that are another view's. Nothing, to let them pass.
  fillFrom?(files: readonly File[], state: State): Promise<Taken | undefined>;
  acceptsCpu?: boolean; // Otherwise the shell says that it needs a GPU.
}

let views: Readonly<Record<ViewId, View>>;

// main.tsx hands them over, so that the shell imports none of them.
export function provideViews(all: typeof views): void {
  views = all;
}

export const viewOf = (id: ViewId): View => views[id];
