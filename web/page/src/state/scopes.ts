// A setting that was said of one GPU or of one file does not hold for the next.
import { heldFiles, isSameContent } from "./files.ts";
import { RUN_SETTINGS } from "./keys.ts";
import { cleared, type Key, type State, type ViewId } from "./state.ts";

export const COPY_KEYS = ["versus_sms", "versus_clock_mhz", "versus_dram_gbps", "versus_name"] as const;

export const FILTER_KEYS = [
  "workload_step",
  "workload_search",
  "workload_type",
  "workload_limiter",
  "workload_only",
] as const;

interface Scope {
  subject: readonly Key[]; // What the settings are about.
  settings: readonly Key[];
}

interface FileScope extends Scope {
  ticket?: Key; // For files that the address cannot hold. It is part of the subject.
}

export const WORKLOAD_SCOPE = {
  ticket: "workload_files",
  subject: ["workload_files", "workload_example", "workload_carried"],
  settings: [
    ...FILTER_KEYS,
    "workload_dtype",
    "workload_group_size",
    "workload_quantises_a",
    "workload_layout",
    "workload_column_major",
    "workload_prompts",
    "workload_output_tokens",
    "workload_batch",
    "workload_context",
    "workload_kv_dtype",
    "workload_tokens",
    "workload_tp",
    "workload_ep",
    "workload_fuse_shared_experts",
    "workload_unfused",
    "workload_same_device",
    "workload_sort",
    "workload_target",
  ],
} as const satisfies FileScope;

const FILE_SCOPES: Partial<Record<ViewId, FileScope>> = {
  diagnose: {
    ticket: "diagnose_files",
    subject: ["diagnose_files"],
    settings: RUN_SETTINGS,
  },
  workload: WORKLOAD_SCOPE,
  bridge: {
    ticket: "bridge_files",
    subject: ["bridge_files"],
    settings: ["bridge_dtype", "bridge_column_major", "bridge_tokens", "bridge_tp"],
  },
  accuracy: {
    subject: ["timings_name", "timings"],
    settings: ["column_major", "autotune_key", "accuracy_family", "accuracy_dtype"],
  },
};

export const carriesShapes = (carried: string): boolean => carried.includes('"shapes.json"');

// Carried shapes have these applied. While the files are at hand, they are carried anew.
const CARRIED_SCOPE: Scope = {
  subject: [
    "device",
    "profile",
    "workload_dtype",
    "workload_group_size",
    "workload_quantises_a",
    "workload_copies",
    "workload_layout",
    "workload_column_major",
    "workload_same_device",
  ],
  settings: ["workload_carried"],
};

function scopesOf({ versus, versus_profile, workload_files, workload_carried }: State): Scope[] {
  // Unless a second device is chosen, the copy is of the first.
  const copied: Key[] = versus || versus_profile ? [] : ["device", "profile"];
  return [
    { subject: ["device", "profile"], settings: ["sms", "clock_mhz", "dram_gbps", "workload_same_device"] },
    { subject: ["versus", "versus_profile", ...copied], settings: COPY_KEYS },
    { subject: ["timings"], settings: ["timings_ticket"] },
    ...(heldFiles(workload_files) && carriesShapes(workload_carried) ? [CARRIED_SCOPE] : []),
    ...Object.values(FILE_SCOPES),
  ];
}

// The settings of a subject that is replaced are cleared, unless `changes` gives them too.
export function changed(before: State, changes: Partial<State>): State {
  const after = { ...before, ...changes };
  const ended = scopesOf(before).filter(
    ({ subject }) =>
      subject.some((key) => before[key] !== "") && subject.some((key) => before[key] !== after[key]),
  );
  return { ...before, ...cleared(ended.flatMap(({ settings }) => settings)), ...changes };
}

// Whether a new file would take the place of something that the view shows.
export function hasWork(view: ViewId, state: State): boolean {
  const { ticket } = FILE_SCOPES[view] ?? {};
  const inAddress: Partial<Record<ViewId, string>> = {
    diagnose: state.diagnose_digest,
    workload: state.workload_example || state.workload_carried,
    bands: state.bands_network,
    accuracy: state.timings,
  };
  return !!inAddress[view] || (!!ticket && !!heldFiles(state[ticket]));
}

// The settings that `files` keep: all, if they are the open ones again, or those that a link or a reload lacks.
export async function keptFor(view: ViewId, files: readonly File[], state: State): Promise<Partial<State>> {
  const scope = FILE_SCOPES[view];
  if (!scope) return {};
  const open = scope.ticket && heldFiles(state[scope.ticket]);
  const isMissed = scope.ticket ? state[scope.ticket] !== "" : state.timings_name === files[0]?.name;
  const isAgain = open ? await isSameContent(open, files) : isMissed && !hasWork(view, state);
  return isAgain ? Object.fromEntries(scope.settings.map((key) => [key, state[key]])) : {};
}
