// The routes of `rooftile serve`, which a static export has too, except for uploads.
import { type Fault, isNewerProfile } from "./link.ts";

const ID_DIGITS = 32;
const MAX_PROFILE_BYTES = 2 ** 20;
const TIMEOUT_MS = 30_000;

// Where a link says that its profile is stored.
export interface Place {
  site: URL;
  id: string; // As the link has it, so perhaps cut off.
}

export type Uploads = "open" | "token" | "closed";

export const siteOf = (page: URL | Location): URL => new URL(".", page.href);

// /p/ID is what people pass on, and ?p=ID what it redirects to.
export function placeOf(link: URL): Place | undefined {
  const asked = link.searchParams.get("p");
  if (asked !== null) return { site: siteOf(link), id: asked };
  const [, folder, id] = /^(.*\/)p\/([0-9a-f]+)\/?$/.exec(link.pathname) ?? [];
  return folder && id ? { site: new URL(link.origin + folder), id } : undefined;
}

export const storedLink = ({ site, id }: Place): string => new URL(`p/${id}`, site).href;

// Never from the browser's cache, which would go on giving a profile that the site has removed.
function call(site: URL, route: string, options?: RequestInit, timeoutMs = TIMEOUT_MS): Promise<Response> {
  const signal = AbortSignal.timeout(timeoutMs);
  return fetch(new URL(`api/v1/${route}`, site), { ...options, cache: "no-store", signal });
}

// A host that knows nothing of these routes answers with any page at all.
function parsed(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === "object" && value ? (value as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}

// Nothing, if it is over the limit for a profile. No more than that is downloaded.
async function profileIn(response: Response): Promise<string | undefined> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  const reader = response.body?.getReader();
  for (let next = await reader?.read(); next && !next.done; next = await reader?.read()) {
    chunks.push(next.value);
    size += next.value.length;
    if (size > MAX_PROFILE_BYTES) await reader?.cancel();
  }
  return size > MAX_PROFILE_BYTES ? undefined : new Blob(chunks).text();
}

export async function fetchProfile(
  { site, id }: Place,
  timeoutMs?: number,
): Promise<{ profile: string; fault?: undefined } | Fault> {
  if (!/^[0-9a-f]*$/.test(id) || id.length > ID_DIGITS) return { fault: "broken" };
  if (id.length < ID_DIGITS) return { fault: "broken", cut: true };
  try {
    const response = await call(site, `profiles/${id}`, {}, timeoutMs);
    if (!response.ok) return { fault: [404, 410].includes(response.status) ? "unknown" : "unreachable" };
    const text = await profileIn(response);
    if (text === undefined) return { fault: "large" };
    const content = parsed(text);
    if (!content) return { fault: "unknown" };
    const profile = JSON.stringify(content);
    return isNewerProfile(profile) ? { fault: "newer" } : { profile };
  } catch {
    return { fault: "unreachable" };
  }
}

// It sends nothing of the user's. It throws if the site cannot be reached.
export async function askUploads(site: URL): Promise<Uploads> {
  const response = await call(site, "host");
  if (response.status >= 500 || response.status === 429) throw new Error(`Status ${response.status}.`);
  const uploads = parsed(await response.text())?.uploads;
  return uploads === "open" || uploads === "token" ? uploads : "closed";
}

export type Uploaded = { id: string } | { refusal: string; wantsToken: boolean };

// It throws if the site cannot be reached.
export async function uploadProfile(site: URL, profile: string, token: string): Promise<Uploaded> {
  if (!/^[ -~]*$/.test(token)) return { refusal: "A token has only ASCII characters.", wantsToken: true };
  const response = await call(site, "profiles", {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: profile,
  });
  const { id, error } = (parsed(await response.text()) ?? {}) as {
    id?: unknown;
    error?: { message?: unknown };
  };
  if (response.ok && typeof id === "string") return { id };
  if (response.status === 401) {
    return {
      refusal: "The server refused that token. Ask its operator for the right one.",
      wantsToken: true,
    };
  }
  const said =
    typeof error?.message === "string" ? error.message : `It answered with status ${response.status}.`;
  return { refusal: `The server did not store the profile. ${said}`, wantsToken: false };
}
