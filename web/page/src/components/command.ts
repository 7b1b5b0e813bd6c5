// Words for the commands that the page puts together itself. Most commands come from the core.
import type { State } from "../state/state.ts";

const CONTROL = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/u;

const octal = (text: string): string =>
  [...new TextEncoder().encode(text)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");

// As the core's `shell_word` does. Between plain quotes, a control character would be pasted as a key.
export function shellWord(word: string): string {
  if (/^(?!=)[\w./=:,%+-]+$/.test(word)) return word;
  if (CONTROL.test(word)) return `$'${word.replace(/[^ -~]|[\\'!]/gu, octal)}'`;
  return `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

// A name that starts with a hyphen would be taken for an option.
export const pathWord = (path: string): string => shellWord(path.startsWith("-") ? `./${path}` : path);

export const optionOf = (key: string): string => `--${key.replaceAll("_", "-")}`;

export const TRACE_PYTORCH = `with torch.profiler.profile(record_shapes=True) as p:
    model(batch)
p.export_chrome_trace("trace.json")`;

// What commands call the user's profile, and that of a second device.
export const PROFILE_FILE = "profile.json";
export const OTHER_PROFILE_FILE = "other.json";

export const deviceWord = ({ device }: State): string => shellWord(device || PROFILE_FILE);
