import { useWatched, Watched } from "./watched.ts";

const PREFIX = "rooftile.profile.";

export interface Remembered {
  key: string;
  name: string;
  label: string; // The name, numbered if an older profile has it too.
  savedAt: number;
  profile: string;
}

function entryAt(key: string): Omit<Remembered, "label">[] {
  try {
    const { name, savedAt, profile } = JSON.parse(localStorage.getItem(key) ?? "");
    const whole = typeof name === "string" && typeof savedAt === "number" && typeof profile === "string";
    return whole ? [{ key, name, savedAt, profile }] : [];
  } catch {
    return [];
  }
}

function readAll(): Remembered[] {
  let keys: string[];
  try {
    keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  } catch {
    return []; // The user has blocked storage.
  }
  const entries = keys.flatMap(entryAt).toSorted((a, b) => a.savedAt - b.savedAt);
  return entries.map((entry, index) => {
    const namesakes = entries.slice(0, index).filter(({ name }) => name === entry.name).length;
    return { ...entry, label: namesakes > 0 ? `${entry.name} (${namesakes + 1})` : entry.name };
  });
}

const all = new Watched(readAll());

function refresh(): void {
  all.value = readAll();
}

addEventListener("storage", refresh);

// False if storage is full or blocked. No older profile is dropped to make room: it may be the only copy.
export function remember(name: string, profile: string): boolean {
  if (all.value.some((entry) => entry.profile === profile)) return true;
  const savedAt = Date.now();
  try {
    const key = `${PREFIX}${savedAt}-${Math.random().toString(36).slice(2, 8)}`;
    localStorage.setItem(key, JSON.stringify({ name, savedAt, profile }));
  } catch {
    return false;
  }
  refresh();
  return true;
}

export function forget({ key }: Remembered): void {
  localStorage.removeItem(key);
  refresh();
}

export const useRemembered = (): Remembered[] => useWatched(all);
