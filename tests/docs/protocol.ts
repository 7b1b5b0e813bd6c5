// The JSON Schema that `rooftile schema` prints, as far as the reference reads it.
import { printedSchema } from "../../wasm/generate-types.ts";

export interface Schema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  enum?: string[];
  allOf?: Schema[];
  anyOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
}

export interface Protocol {
  requests: Record<string, Schema>;
  reports: Record<string, Schema>;
  types: Record<string, Schema>;
}

export function readProtocol(): Protocol {
  const { properties, $defs } = printedSchema() as Schema & { $defs: Record<string, Schema> };
  return {
    requests: properties?.requests?.properties ?? {},
    reports: properties?.reports?.properties ?? {},
    types: $defs,
  };
}

export const typeNameOf = ({ $ref }: Schema): string | undefined => $ref?.split("/").at(-1);

// The fields that it spells out itself, without those of the named types that it includes.
export const ownFieldsOf = (schema: Schema): [name: string, schema: Schema][] =>
  (schema.allOf ?? [schema]).flatMap(({ properties }) => Object.entries(properties ?? {}));

export const code = (words: string[]): string => (words.length > 0 ? `\`${words.join(" ")}\`` : "");
