// A whole link, of either kind: its fragment alone, or a stored profile with the fragment beside it.
import { type Opened, readLink, writeLink } from "./link.ts";
import { fetchProfile, type Place, placeOf, siteOf, storedLink } from "./server.ts";
import type { ViewId } from "./state.ts";
import { EXAMPLE, type State } from "./state.ts";

// The profiles that this site is known to store, by id.
const stored = new Map<string, string>();

const isHere = ({ site }: Place): boolean => site.href === siteOf(location).href;

export function noteStored(id: string, profile: string): void {
  stored.set(id, profile);
}

const idOf = ({ profile }: State): string | undefined =>
  [...stored].find(([, text]) => text === profile)?.[0];

const withoutProfile = (state: State): string => writeLink({ ...state, profile: "" });

// For the browser's own address bar and history.
export function addressOf(state: State): string {
  const id = idOf(state);
  return location.pathname + (id ? `?p=${id}${withoutProfile(state)}` : writeLink(state));
}

export const fullLink = (state: State): string => location.origin + location.pathname + writeLink(state);

export function shortLink(state: State): string | undefined {
  const id = idOf(state);
  return id && storedLink({ site: siteOf(location), id }) + withoutProfile(state);
}

// What `rooftile upload` prints names no view, so one is chosen for its profile.
export type FirstView = (profile: string) => Promise<ViewId>;

// A promise only if something has to be fetched or worked out.
export function openLink(link: URL, firstView: FirstView): Opened | Promise<Opened> {
  const place = placeOf(link);
  if (!place) return readLink(link.hash);
  const given = link.hash === "" ? undefined : readLink(link.hash, true);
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
