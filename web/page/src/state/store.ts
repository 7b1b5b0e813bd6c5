import type { FirstView } from "./address.ts";
import { addressOf, openLink } from "./address.ts";
import { heldText } from "./files.ts";
import type { Opened } from "./link.ts";
import { changed } from "./scopes.ts";
import { EXAMPLE, type Key, type State } from "./state.ts";
import { useWatched, Watched } from "./watched.ts";

const RETRY_ADDRESS_MS = 1000;

const opened = new Watched<Opened | undefined>(undefined); // Absent while a stored profile is fetched.
let firstView: FirstView;
let visits = 0;
let typingIn: Key | undefined;
let retry: number | undefined;

function publish(next: Opened | undefined): void {
  visits++;
  opened.value = next;
}

function writeAddress(state: State, how: "pushState" | "replaceState"): void {
  clearTimeout(retry);
  try {
    history[how](null, "", addressOf(state));
  } catch {
    // Safari and Firefox refuse after many changes in a short time, as from a held key.
    retry = window.setTimeout(() => writeAddress(state, how), RETRY_ADDRESS_MS);
  }
}

function arrive(next: Opened): void {
  if (next.fault || next.state.timings) publish(next);
  else publish({ state: { ...next.state, timings: heldText(next.state.timings_ticket) ?? "" } });
}

export async function readAddress(): Promise<void> {
  clearTimeout(retry);
  typingIn = undefined;
  const next = openLink(new URL(location.href), firstView);
  if (!(next instanceof Promise)) return arrive(next);
  publish(undefined);
  const visit = visits;
  const fetched = await next;
  if (visit === visits) arrive(fetched);
}

// Called once, before anything is drawn.
export function followAddress(chooseView: FirstView): void {
  firstView = chooseView;
  addEventListener("popstate", readAddress);
  // All the keystrokes of one visit to a field make one step of history.
  addEventListener("focusout", () => {
    typingIn = undefined;
  });
  readAddress();
}

export const currentState = (): State | undefined => (opened.value?.fault ? undefined : opened.value?.state);

function changesNothing(state: State, changes: Partial<State>): boolean {
  return Object.entries(changes).every(([key, value]) => state[key as Key] === value);
}

export function update(changes: Partial<State>, typedIn?: Key): void {
  const before = currentState();
  if (before && changesNothing(before, changes)) return;
  const state = changed(before ?? EXAMPLE, changes);
  writeAddress(state, typedIn && typedIn === typingIn ? "replaceState" : "pushState");
  typingIn = typedIn;
  publish({ state });
}

// For a change that replaces what is on the screen, whose answer is at the top.
export function goTo(changes: Partial<State>): void {
  update(changes);
  scrollTo(0, 0);
}

// For what follows from the state, such as the summary of its files: Back must not stop between the two.
export function amend(changes: Partial<State>): void {
  const before = currentState();
  if (!before || changesNothing(before, changes)) return;
  const state = { ...before, ...changes };
  writeAddress(state, "replaceState");
  publish({ state });
}

// The same state has a shorter address while the site stores its profile.
export function rewriteAddress(): void {
  const state = currentState();
  if (state) writeAddress(state, "replaceState");
}

export const useOpened = (): Opened | undefined => useWatched(opened);
