// The core words its sentences for the command line. Every answer passes through here, so that on the page
// they name controls and views instead.
import type { Answer, Command, CoreError } from "@rooftile/wasm";
import { labelOf, SWITCHES } from "./controls.ts";

// Text to take away, and the user's own. Any other text of a report is taken to be the core's sentences.
const VERBATIM = new Set([
  "carried",
  "checkpoint",
  "command",
  "digest",
  "file",
  "kernel",
  "label",
  "link",
  "markdown",
  "name",
  "network",
  "profile",
  "short_name",
  "text",
]);

// The options that are not spelt as their keys are.
const KEYS_OF_OPTIONS = new Map([
  ["pin", "pins"],
  ["why_not", "config"],
  ["export", "target"],
]);

// What the page has in place of a command. It cannot probe, calibrate or serve, so those stay commands.
const PLACES = new Map([
  ["rank", "the Rank view"],
  ["diagnose", "the Diagnose view"],
  ["workload", "the Workload view"],
  ["bridge", "the Bridge view"],
  ["bridge export", "the Bridge view"],
  ["bridge report", "the Bridge view"],
  ["bands", "the Bands view"],
  ["evaluate", "the Accuracy view"],
  ["bound", "the Devices view"],
  ["devices", "the GPU menu"],
]);

// The options of such commands, which mean nothing without them.
const COMMANDS_OF_OPTIONS = new Map([["refresh", "`rooftile probe --refresh`"]]);

// The user's own text, which the core quotes. It is matched so that nothing inside it is.
const QUOTATION = /"(?:[^"\\]|\\.)*"/;
const CODE = /`(?!--[a-z-]+`)([^`]*)`/;
const WORD_END = /(?=$|[\s),;:]|\.(?!\w))/;
// A verb that suits only a command line, the option itself, and what belongs to it after.
const VERB = /(?<![^\s(])(?:([Gg]ive|[Aa]dd|[Pp]ass|[Ll]eave|[Dd]rop) )?/;
const OPTION = /`?--([a-z][a-z\d-]*)`?/;
const AFTER = /( out\b| (?:\d|\w+=|fp8|vllm|sglang)(?:[\w.,%=]*[\w%])?)?/;
const KEY = /(?<![^\s(])([a-z\d]+(?:_[a-z\d]+)+)/;

const PIECE = new RegExp(
  [[QUOTATION], [CODE], [VERB, OPTION, WORD_END, AFTER], [KEY, WORD_END]]
    .map((parts) => parts.map(({ source }) => source).join(""))
    .join("|"),
  "g",
);

const quoted = (label: string): string => `“${label}”`;

function optionWords(command: Command, option: string, verb: string, after: string): string | undefined {
  const isNegated = option.startsWith("no-");
  const spelt = option.slice(isNegated ? 3 : 0).replaceAll("-", "_");
  const key = KEYS_OF_OPTIONS.get(spelt) ?? spelt;
  const label = labelOf(command, key);
  if (!label) {
    const words = key === "device" ? "the GPU menu" : COMMANDS_OF_OPTIONS.get(key);
    return words && `${verb && `${verb} `}${words}${after}`;
  }
  const control = key === "device" ? `the GPU menu and ${quoted(label)}` : quoted(label);
  const value = after === " out" ? "" : after;
  const removes = /^(leave|drop)$/i.test(verb);
  if (SWITCHES.includes(key)) {
    return verb
      ? `turn ${removes === isNegated ? "on" : "off"} ${control}${value}`
      : `${control}${isNegated ? " off" : ""}${after}`;
  }
  if (!verb) return control + (value ? ` set to${value}` : after);
  return removes ? `clear ${control}` : `set ${control}${value && ` to${value}`}`;
}

// `withKeys` is off where a key would be a file's column, and not a control.
export function sentenceInPageWords(command: Command, sentence: string, withKeys = true): string {
  return sentence.replace(
    PIECE,
    (piece, code = "", verb = "", option = "", after = "", key = "", at: number) => {
      // Split-K is a config's parameter too, which the user types under that name.
      const label = withKeys && key !== "split_k" && labelOf(command, key);
      const words = label
        ? quoted(label)
        : option
          ? optionWords(command, option, verb, after)
          : code.startsWith("rooftile ") && PLACES.get(code.slice("rooftile ".length));
      if (!words) return piece;
      const opensSentence = /(^|[.?] )$/.test(sentence.slice(Math.max(0, at - 2), at));
      return opensSentence ? words.charAt(0).toUpperCase() + words.slice(1) : words;
    },
  );
}

function errorInPageWords(command: Command, error: CoreError): CoreError {
  const { field, message } = error;
  const label = labelOf(command, field);
  // An error about a value opens with its key, which may be a plain word: "tokens is 0".
  const named =
    label && message.startsWith(`${field} `) ? quoted(label) + message.slice(field.length) : message;
  return {
    ...error,
    message: sentenceInPageWords(command, named, !["files", "text", "baseline"].includes(field)),
  };
}

function rewordInPlace(command: Command, part: Record<string, unknown>): void {
  for (const [key, value] of Object.entries(part)) {
    if (VERBATIM.has(key)) continue;
    if (typeof value === "object" && value) rewordInPlace(command, value as Record<string, unknown>);
    // A single word is an id.
    else if (typeof value === "string" && value.includes(" "))
      part[key] = sentenceInPageWords(command, value);
  }
}

export function inPageWords<C extends Command>(command: C, answer: Answer<C>): Answer<C> {
  if ("error" in answer) return { error: errorInPageWords(command, answer.error) };
  rewordInPlace(command, answer);
  return answer;
}
