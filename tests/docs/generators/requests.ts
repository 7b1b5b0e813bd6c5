// The keys of every JSON request, from the core's tables of fields.
import { readCommands } from "../../support/help.ts";
import { table } from "../generated.ts";
import { code, ownFieldsOf, readProtocol, type Schema, typeNameOf } from "../protocol.ts";

const MAX_NAMED_REQUESTS = 2;

export default function requestsReference(): string {
  const { requests, types } = readProtocol();
  const options = readCommands().flatMap((command) => command.options);

  // A key is explained here unless commands.md has an option of its name and meaning.
  const explained = new Map<string, { keys: Set<string>; requests: Set<string> }>();
  const keysOf = (request: string, schema: Schema, path = ""): string[] =>
    ownFieldsOf(schema).map(([key, field]) => {
      const alike = options.filter(({ help }) => help === field.description).flatMap(({ names }) => names);
      const nested = types[typeNameOf(field) ?? ""];
      if (nested) keysOf(request, nested, `${key}.`);
      if (nested || alike.includes(`--${key.replaceAll("_", "-")}`)) return key;
      const meaning = alike.length > 0 ? `As \`${alike.at(-1)}\`` : (field.description ?? "");
      const entry = explained.get(meaning) ?? { keys: new Set(), requests: new Set() };
      explained.set(meaning, { keys: entry.keys.add(path + key), requests: entry.requests.add(request) });
      return key;
    });

  // Requests of one type have a row together.
  const typeOf = (request: Schema): string => typeNameOf(request.allOf?.[0] ?? request) ?? "";
  const rows = [...new Set(Object.values(requests).map(typeOf))].map((type) => {
    const members = Object.entries(requests).filter(([, request]) => typeOf(request) === type);
    const shared = code(keysOf(members[0]?.[0] ?? "", types[type] ?? {}));
    const names = members.map(([name, request]) => {
      const own = code(keysOf(name, request));
      return own ? `\`${name}\` (with ${own})` : `\`${name}\``;
    });
    return [names.join(", "), shared];
  });
  const meanings = [...explained].map(([meaning, { keys, requests }]) => [
    code([...keys]),
    requests.size > MAX_NAMED_REQUESTS ? "Several" : code([...requests]),
    meaning,
  ]);
  return `${table(["`command`", "Keys"], rows)}\n\n${table(["Key that is no option", "Of", "Meaning"], meanings)}`;
}
