// Everything that a link restores. Each value is text, as the user typed it, so that the core judges it and
// a half-typed value survives a reload. Empty text means "not given".
import { COMMON_KEYS, VIEW_KEYS } from "./keys.ts";

export type ViewId = keyof typeof VIEW_KEYS;
export const VIEW_IDS = Object.keys(VIEW_KEYS) as ViewId[];

export type Key = (typeof COMMON_KEYS)[number] | (typeof VIEW_KEYS)[ViewId][number];
export type State = Readonly<Record<Key, string>>;

export const KEYS: readonly Key[] = [...COMMON_KEYS, ...Object.values(VIEW_KEYS).flat()];

export const cleared = (keys: readonly Key[]): Partial<State> =>
  Object.fromEntries(keys.map((key) => [key, ""]));

export const BLANK = cleared(KEYS) as State;

export const NO_OVERRIDES = { sms: "", clock_mhz: "", dram_gbps: "" } as const;

// A link with any other view does not open.
export const viewIn = (state: State): ViewId => state.view as ViewId;

export const keysShown = (state: State): readonly Key[] => VIEW_KEYS[viewIn(state)];

// The up-projection of an 8B-parameter language model, on a batch of 2,048 tokens.
export const EXAMPLE: State = {
  ...BLANK,
  view: "rank",
  device: "h100-sxm",
  m: "2048",
  n: "14336",
  k: "4096",
};
