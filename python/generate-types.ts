// Makes rooftile/types.py from the schema that build/native/rooftile prints. `npm run types` runs this file.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { printedSchema } from "../wasm/generate-types.ts";

export const GENERATED_PYTHON = join(import.meta.dirname, "rooftile/types.py");

interface Schema {
  $ref?: string;
  $defs?: Members;
  type?: string | string[];
  enum?: unknown[];
  description?: string;
  anyOf?: Schema[];
  allOf?: Schema[];
  items?: Schema;
  properties?: Members;
  additionalProperties?: Schema | boolean;
}
type Members = Record<string, Schema>;

const OPENING = `"""The types of options and reports. \`npm run types\` makes them from the core's tables of fields."""

# ruff: noqa: E501
# fmt: off
from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol, SupportsIndex, TypeAlias, TypedDict, overload

from rooftile._device import DeviceLike
from rooftile._files import FileLike
from rooftile._options import ConfigLike, DTypeLike
from rooftile._records import Fields
from rooftile._typing import Unpack`;

/** The keys that a function takes as parameters of its own, and so not among its `**options`. */
const GEMM = ["device", "m", "n", "k", "shape", "dtype", "top", "target", "several_files"];
const LAYER = ["device", "tokens", "hidden", "intermediate", "experts", "top_k", "dtype", "top", "target"];
const FILES = ["device", "files", "text", "key", "target", "baseline_files", "several_files"];
const FUNCTIONS: Record<string, string[]> = {
  rank: GEMM,
  export: GEMM,
  moe_rank: LAYER,
  moe_export: [...LAYER, "several_files"],
  evaluate: ["device", "shape", "text"],
  workload: FILES,
  workload_export: FILES,
  diagnose: FILES,
};

/** The options that take more in Python than in JSON. */
const OPTION_TYPES: [RegExp, string][] = [
  [/dtype$/, "DTypeLike"],
  [/^(device|compare)$/, "DeviceLike"],
  [/^(pins|config)$/, "ConfigLike"],
  [/^names$/, "str | Mapping[str, str | None] | Sequence[str]"],
];

const KEYWORDS = new Set(
  `and as assert async await break class continue def del elif else except finally for from global if import in is
   lambda nonlocal not or pass raise return try while with yield`.split(/\s+/),
);
const PLAIN: Record<string, string> = {
  string: "str",
  integer: "int",
  number: "float",
  boolean: "bool",
  null: "None",
};

const pascal = (name: string) => name.replace(/(?:^|_)(.)/g, (_, letter) => letter.toUpperCase());
const union = (types: string[]) => [...new Set(types)].join(" | ");
const nameOf = (ref: string) => ref.slice(ref.lastIndexOf("/") + 1);
const literal = (value: unknown) => (typeof value === "boolean" ? pascal(`${value}`) : JSON.stringify(value));

interface OptionDict {
  base: string | undefined;
  lines: string[]; // An option each.
}

function typedDict(name: string, bases: string[], lines: string[]): string {
  return `class ${name}(${bases.join(", ") || "TypedDict"}, total=False):\n${lines.join("\n") || "    pass"}`;
}

/** Options that the same several dicts have are written once, in a base class named for the first of them. */
function optionClasses(dicts: Map<string, OptionDict>): string[] {
  const ownersOf = (line: string) =>
    [...dicts.keys()].filter((name) => dicts.get(name)?.lines.includes(line));
  const byOwners = new Map<string, string[]>();
  for (const line of new Set([...dicts.values()].flatMap((dict) => dict.lines))) {
    const owners = ownersOf(line);
    if (owners.length > 1) byOwners.set(owners.join(), [...(byOwners.get(owners.join()) ?? []), line]);
  }
  const shared = new Map<string, string[]>();
  for (const lines of [...byOwners.values()].filter((run) => run.length > 1)) {
    let name = `_${pascal(lines[0]?.trim().split(":")[0] ?? "")}Options`;
    while (shared.has(name)) name += "_";
    shared.set(name, lines);
  }
  const sharedLines = new Set([...shared.values()].flat());
  const own = [...dicts].map(([name, { base, lines }]) => {
    const bases = [...shared].filter(([, run]) => lines.includes(run[0] ?? "")).map(([other]) => other);
    const rest = lines.filter((line) => !sharedLines.has(line));
    return typedDict(name, base ? [base, ...bases] : bases, rest);
  });
  return [...[...shared].map(([name, lines]) => typedDict(name, [], lines)), ...own];
}

export function pythonTypesOf(schema: Schema): string {
  const defs = schema.$defs ?? {};
  const resolved = (part: Schema): Schema => (part.$ref ? (defs[nameOf(part.$ref)] ?? {}) : part);
  const blocks = new Map<string, string>(); // Each comes after those that it derives from.
  const dicts = new Map<string, OptionDict>();
  const started = new Set<string>();

  /** The ways to meet a schema, each as a list of plain objects and references to them. */
  function alternatives(part: Schema): Schema[][] {
    const { anyOf, allOf } = resolved(part);
    if (anyOf) return anyOf.flatMap(alternatives);
    const ways = allOf?.reduce<Schema[][]>(
      (heads, next) => heads.flatMap((head) => alternatives(next).map((tail) => [...head, ...tail])),
      [[]],
    );
    return !ways || (part.$ref && ways.length === 1) ? [[part]] : ways;
  }

  function defineClass(name: string, parts: Schema[]): string {
    const bases = parts.filter((part) => part.$ref).map((part) => reportType(part, name));
    const lines = parts
      .flatMap((part) => Object.entries(part.properties ?? {}))
      .filter(([key]) => !KEYWORDS.has(key))
      .map(([key, member]) => `    ${key}: ${reportType(member, name + pascal(key))}`);
    blocks.set(name, `class ${name}(${bases.join(", ") || "Fields"}):\n${lines.join("\n") || "    pass"}`);
    return name;
  }

  /** `hint` names an object that has no name in the schema. */
  function reportType(part: Schema, hint: string, isNamed = false): string {
    if (part.$ref) {
      const name = nameOf(part.$ref);
      if (started.has(name)) return name;
      started.add(name);
      const type = reportType(resolved(part), name, true);
      if (type !== name) blocks.set(name, `${name}: TypeAlias = ${type}`);
      return name;
    }
    if (part.enum) return `Literal[${part.enum.map(literal).join(", ")}]`;
    if (part.anyOf) {
      const several = isNamed || part.anyOf.filter((one) => one.type !== "null").length > 1;
      return union(part.anyOf.map((one, index) => reportType(one, several ? `${hint}${index + 1}` : hint)));
    }
    if (part.allOf || part.properties) {
      const name = !isNamed && hint in defs ? `${hint}Fields` : hint;
      const ways = alternatives(part);
      return union(
        ways.map((way, index) => defineClass(ways.length > 1 ? `${name}${index + 1}` : name, way)),
      );
    }
    const values = typeof part.additionalProperties === "object" ? part.additionalProperties : {};
    const typeOf = (type: string) => {
      if (type === "array") return `list[${reportType(part.items ?? {}, `${hint}Item`)}]`;
      return type === "object" ? `dict[str, ${reportType(values, `${hint}Value`)}]` : (PLAIN[type] ?? "Any");
    };
    return union([part.type ?? "any"].flat().map(typeOf));
  }

  function optionType(key: string, part: Schema): string {
    const own = OPTION_TYPES.find(([keys]) => keys.test(key));
    if (own) return own[1];
    const { type, items } = resolved(part);
    const typeOf = (name: string) => {
      if (name === "array") return `Sequence[${optionType("", items ?? {})}]`;
      return { object: "Mapping[str, Any]", integer: "SupportsIndex" }[name] ?? PLAIN[name] ?? "Any";
    };
    return union([type ?? "any"].flat().map(typeOf));
  }

  function optionsOf(part: Schema): [string, Schema][] {
    const { allOf, properties } = resolved(part);
    return allOf ? allOf.flatMap(optionsOf) : Object.entries(properties ?? {});
  }

  function defineOptions(name: string, options: [string, Schema][], base?: string): string {
    const lines = options.map(([key, part]) => {
      const help = part.description ? `\n    ""${JSON.stringify(`${part.description}.`)}""` : "";
      return `    ${key}: ${optionType(key, part)} | None${help}`;
    });
    dicts.set(name, { base, lines });
    return name;
  }

  function requestType(command: string, request: Schema): string {
    const [shared = {}, own] = request.allOf ?? [request];
    const base = defineOptions(nameOf(shared.$ref ?? pascal(command)), optionsOf(shared));
    return own ? defineOptions(`${pascal(command)}Request`, optionsOf(own), base) : base;
  }

  const reports = schema.properties?.reports?.properties ?? {};
  const requests = schema.properties?.requests?.properties ?? {};
  for (const [command, report] of Object.entries(reports)) reportType(report, pascal(command));
  const calls = Object.entries(requests).map(([command, request]) => {
    const options = `threads: int | None = None, **options: Unpack[${requestType(command, request)}]`;
    const report = reportType(reports[command] ?? {}, pascal(command));
    return `    @overload\n    def __call__(self, command: Literal["${command}"], /, *inputs: FileLike, ${options}) -> ${report}: ...`;
  });
  for (const [command, own] of Object.entries(FUNCTIONS)) {
    const options = optionsOf(requests[command] ?? {}).filter(([key]) => !own.includes(key));
    defineOptions(`${pascal(command)}Options`, options);
  }
  const ask = `class Ask(Protocol):\n    """\`rooftile.ask\`, for each command."""\n\n${calls.join("\n")}`;
  return `${[OPENING, ...blocks.values(), ...optionClasses(dicts), ask].join("\n\n\n")}\n`;
}

if (import.meta.main) writeFileSync(GENERATED_PYTHON, pythonTypesOf(printedSchema()));
