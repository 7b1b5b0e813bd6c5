// A whole link, of either kind: its fragment alone, or a stored profile with the fragment beside it.
import { type Fault, type Opened, readLink, writeLink } from "./link.ts";
import { fetchProfile, type Place, placeOf, siteOf, storedLink } from "./server.ts";
import type { ViewId } from "./state.ts";
import { EXAMPLE, type State } from "./state.ts";

// The profiles that this site is known to store, by id.
const stored = new Map<string, string>();

// Those of them that it has since removed. Back still opens them, and no new link names them.
const removed = new Set<string>();

// Share waits for this, and a browser lets a page copy only soon after a click.
const CHECK_TIMEOUT_MS = 3000;

// In a link, `family` and `dtype` are those of the view that it opens. So one to Accuracy has Rank's under
// Accuracy's keys. The same exchange writes a link and reads it.
function exchanged(state: State): State {
  if (state.view !== "accuracy") return state;
  const { family, dtype, accuracy_family, accuracy_dtype } = state;
  return {
    ...state,
    family: accuracy_family,
    dtype: accuracy_dtype,
    accuracy_family: family,
    accuracy_dtype: dtype,
  };
}

const fragmentOf = (state: State): string => writeLink(exchanged(state));

function stateIn({ hash }: URL, besideProfile: boolean): Opened {
  const opened = readLink(hash, besideProfile);
  return opened.fault ? opened : { state: exchanged(opened.state) };
}

const isHere = ({ site }: Place): boolean => site.href === siteOf(location).href;

export function noteStored(id: string, profile: string): void {
  stored.set(id, profile);
  removed.delete(id);
}

const idOf = ({ profile }: State): string | undefined =>
  [...stored].find(([id, text]) => text === profile && !removed.has(id))?.[0];

const withoutProfile = (state: State): string => fragmentOf({ ...state, profile: "" });

// For the browser's own address bar and history.
export function addressOf(state: State): string {
  const id = idOf(state);
  return location.pathname + (id ? `?p=${id}${withoutProfile(state)}` : fragmentOf(state));
}

export const fullLink = (state: State): string => location.origin + location.pathname + fragmentOf(state);

// The site is asked each time, since its operator can remove a profile. Nothing, if it never had this one.
export async function shortLink(
  state: State,
): Promise<{ link: string; fault?: undefined } | Fault | undefined> {
  const id = idOf(state);
  if (!id) return undefined;
  const place = { site: siteOf(location), id };
  const fetched = await fetchProfile(place, CHECK_TIMEOUT_MS);
  if (fetched.fault === "unknown") removed.add(id);
  return fetched.fault ? fetched : { link: storedLink(place) + withoutProfile(state) };
}

// What `rooftile upload` prints names no view, so one is chosen for its profile.
export type FirstView = (profile: string) => Promise<ViewId>;

// A promise only if something has to be fetched or worked out.
export function openLink(link: URL, firstView: FirstView): Opened | Promise<Opened> {
  const place = placeOf(link);
  if (!place) return stateIn(link, false);
  const given = link.hash === "" ? undefined : stateIn(link, true);
  if (given && (given.fault || given.state.device || given.state.profile)) return given;

  const join = (profile: string): Opened | Promise<Opened> =>
    given
      ? { state: { ...given.state, profile } }
      : firstView(profile).then((view) => ({ state: { ...EXAMPLE, device: "", profile, view } }));
  const known = isHere(place) && stored.get(place.id);
  if (known) return join(known);
  return fetchProfile(place).then((fetched) => {
    if (fetched.fault) return fetched;
    if (isHere(place)) noteStored(place.id, fetched.profile);
    return join(fetched.profile);
  });
}

// Pasted text, if it is a link of either kind.
export function linkIn(text: string): URL | undefined {
  const word = text.trim();
  if (!/^https?:\/\/\S+$/.test(word) || !URL.canParse(word)) return undefined;
  const link = new URL(word);
  return placeOf(link) || /^#\d+(\.|$)/.test(link.hash) ? link : undefined;
}
