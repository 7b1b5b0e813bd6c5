// From the state to the request, and to the command that asks the same.
import type { DiagnosedGpu, Request } from "@rooftile/wasm";
import { optionOf, PROFILE_FILE, pathWord, shellWord } from "../../components/command.ts";
import { OVERRIDES } from "../../components/fields.ts";
import { settingsAfter, settingsOf } from "../../engine/settings.ts";
import { heldFiles } from "../../state/files.ts";
import type { State } from "../../state/state.ts";
import { NO_OVERRIDES } from "../../state/state.ts";
import { ALL_FIELDS, FIGURES, PREFIX } from "./fields.ts";

// The core diagnoses every kernel, and writes up this many.
const LISTED_KERNELS = 200;

export type Source = "files" | "digest" | "figures";

export function sourceOf(state: State): Source | undefined {
  if (heldFiles(state.diagnose_files)) return "files";
  if (state.diagnose_digest) return "digest";
  return FIGURES.some(({ key }) => state[key] !== "") ? "figures" : undefined;
}

// The baseline's come last.
export function filesOf(state: State): File[] | undefined {
  const run = heldFiles(state.diagnose_files);
  return run && [...run, ...(heldFiles(state.diagnose_baseline) ?? [])];
}

// The core words the error for one that is damaged.
function digestOf(state: State): object {
  try {
    return JSON.parse(state.diagnose_digest) ?? {};
  } catch {
    return {};
  }
}

// The header always names a GPU, which must not stand in for the file's unless the user says so.
const deviceOf = (state: State): object => (state.diagnose_gpu ? settingsOf(state, OVERRIDES) : {});

// Another view must go on with the GPU that the diagnosis used, whichever the header shows.
export function deviceChanges(state: State, gpu: DiagnosedGpu | undefined): Partial<State> {
  const id = gpu?.device?.id;
  const isChosen = state.diagnose_gpu && (state.profile || state.device === id);
  return isChosen || !id ? {} : { device: id, profile: "", ...NO_OVERRIDES };
}

export function requestOf(state: State): Request<"diagnose"> | undefined {
  const source = sourceOf(state);
  if (!source) return undefined;
  return {
    command: "diagnose",
    top: LISTED_KERNELS,
    ...deviceOf(state),
    ...settingsAfter(PREFIX, state, ALL_FIELDS),
    ...(source === "files" && { baseline_files: heldFiles(state.diagnose_baseline)?.length ?? 0 }),
    ...(source === "digest" && { digest: digestOf(state) }),
  };
}

// A folder stands for its files.
function pathsOf(ticket: string): string[] {
  const paths = heldFiles(ticket)?.map(({ name }) => name.split("/")[0] ?? name) ?? [];
  return [...new Set(paths)].map(pathWord);
}

export function commandOf(state: State): string {
  const device = state.diagnose_gpu && {
    ...deviceOf(state),
    ...(state.profile && { device: PROFILE_FILE }),
  };
  const options = Object.entries({ ...device, ...settingsAfter(PREFIX, state, ALL_FIELDS) });
  return [
    "rooftile diagnose",
    ...(sourceOf(state) === "digest" ? ["FILE"] : pathsOf(state.diagnose_files)),
    ...pathsOf(state.diagnose_baseline).map((path) => `--baseline ${path}`),
    ...options.map(([key, value]) => `${optionOf(key)} ${shellWord(`${value}`)}`),
  ].join(" ");
}
