// The fields of every JSON report, from the core's tables of fields.
import { FIELD_NOTES } from "../field-notes.ts";
import { table } from "../generated.ts";
import { code, ownFieldsOf, readProtocol, type Schema, typeNameOf } from "../protocol.ts";

// A longer list of values is left to the schema, unless it is a type of its own.
const MAX_INLINE_VALUES = 6;

// Each section has the reports from its first one on, and the types that no earlier section has.
const SECTIONS: Record<string, string> = {
  rank: "Ranking",
  moe_rank: "MoE layers",
  devices: "Devices and timings",
  bands: "Bands and the bridge",
  diagnose: "Diagnosis",
  workload: "Workloads",
};

// As in `name`, `name?` and `name: Type[]`. Each named type that it mentions joins `found`.
function fieldText(name: string, schema: Schema, found: Set<string>): string {
  const [, suffix = "", type = ""] = /^([[\]?]*)$|^(.*)$/.exec(typeText(schema, found)) ?? [];
  return type ? `${name}: ${type}` : name + suffix;
}

function typeText(schema: Schema, found: Set<string>): string {
  const name = typeNameOf(schema);
  if (name) {
    found.add(name);
    return name;
  }
  const { allOf, anyOf, items, properties, additionalProperties } = schema;
  if (allOf) return allOf.map((part) => typeText(part, found)).join(" & ");
  if (anyOf) {
    const others = anyOf.filter(({ type }) => type !== "null");
    return (
      others.map((part) => typeText(part, found)).join(" | ") + (others.length < anyOf.length ? "?" : "")
    );
  }
  if (items) return `${items.allOf ? `(${typeText(items, found)})` : typeText(items, found)}[]`;
  if (properties) {
    const fields = Object.entries(properties);
    const nulls = fields.filter(([, { type }]) => type === "null").map(([key]) => key);
    const texts = fields
      .filter(([key]) => !nulls.includes(key))
      .map(([key, field]) => fieldText(key, field, found));
    if (nulls.length > 0) texts.push(`${nulls.join("/")}: null`);
    return `{${texts.join(", ")}}`;
  }
  if (typeof additionalProperties === "object") return `{${fieldText("...", additionalProperties, found)}}`;
  return schema.enum && schema.enum.length <= MAX_INLINE_VALUES ? schema.enum.join("/") : "";
}

function notesOf(type: string, schema: Schema): string[] {
  const fields = ownFieldsOf(schema).map(([name]) => name);
  return Object.entries(FIELD_NOTES[type] ?? {}).map(([names, note]) => {
    const unknown = names.split(" ").find((name) => !fields.includes(name));
    if (unknown) throw new Error(`field-notes.ts has ${type}.${unknown}, which the schema lacks.`);
    return `${code([names])} ${note}`;
  });
}

export default function reportsReference(): string {
  const { reports, types } = readProtocol();
  const unknown = Object.keys(FIELD_NOTES).find((type) => !types[type]);
  if (unknown) throw new Error(`field-notes.ts has the type ${unknown}, which the schema lacks.`);

  const listed = new Set<string>();
  const sections: { title: string; rows: string[][] }[] = [];
  for (const [command, report] of Object.entries(reports)) {
    const title = SECTIONS[command];
    if (title) sections.push({ title, rows: [] });
    const found = new Set([typeNameOf(report) ?? ""]);
    // A set's iteration takes in what is added meanwhile.
    for (const type of found) {
      const schema = types[type];
      if (!schema || listed.has(type)) continue;
      listed.add(type);
      const commands = Object.keys(reports).filter((name) => typeNameOf(reports[name] ?? {}) === type);
      const head = commands.length > 0 ? `**${type}**, of ${code(commands)}` : type;
      const fields = code([schema.enum?.join("/") ?? typeText(schema, found)]);
      sections.at(-1)?.rows.push([head, [fields, ...notesOf(type, schema)].join("<br>")]);
    }
    if (sections.length === 0) throw new Error(`The report of ${command} comes before every section.`);
  }
  return sections.map(({ title, rows }) => `### ${title}\n\n${table(["Type", "Fields"], rows)}`).join("\n\n");
}
