// Makes src/generated.ts from the schema that build/native/rooftile prints. `npm run types` runs this file.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile } from "json-schema-to-typescript";

export const GENERATED_TYPES = join(import.meta.dirname, "src/generated.ts");

export function printedSchema(): object {
  const program = join(import.meta.dirname, "../build/native/rooftile");
  return JSON.parse(execFileSync(program, ["schema"], { encoding: "utf8" }));
}

export function typesOf(schema: object): Promise<string> {
  // A field's description is its option's help, which speaks of the command line.
  const bare = JSON.stringify(schema, (key, value) =>
    key === "description" && typeof value === "string" ? undefined : value,
  );
  return compile(JSON.parse(bare), "Protocol", {
    bannerComment:
      "// Made by `npm run types` from the core's tables of fields, which docs/json.md explains.",
    // The schema allows more fields, as a later release may add some. The types list those of this one.
    additionalProperties: false,
    unreachableDefinitions: true,
    style: { printWidth: 110, bracketSpacing: true },
  });
}

if (import.meta.main) writeFileSync(GENERATED_TYPES, await typesOf(printedSchema()));
