// Whether new output keeps what was promised of old output. Each function gives a sentence for each breach.

const typeOf = (value: unknown): string =>
  value === null ? "null" : Array.isArray(value) ? "array" : typeof value;

// The last digits of a sum depend on its order.
const isSame = (old: unknown, now: unknown): boolean =>
  old === now ||
  (typeof old === "number" && typeof now === "number" && Math.abs(now - old) <= 1e-9 * Math.abs(old));

// For what a user stored: every value is still there, in its place. Fields may be added.
export function losses(old: unknown, now: unknown, path = ""): string[] {
  if (now === undefined) return [`${path} is gone`];
  if (Array.isArray(old) && Array.isArray(now) && old.length !== now.length)
    return [`${path} had ${old.length} members, and has ${now.length}`];
  if (old === null || typeof old !== "object" || typeOf(old) !== typeOf(now))
    return isSame(old, now) ? [] : [`${path} was ${JSON.stringify(old)}, and is ${JSON.stringify(now)}`];
  const fields = now as Record<string, unknown>;
  return Object.entries(old).flatMap(([key, value]) => losses(value, fields[key], `${path}.${key}`));
}

// Every value in it, by its path. A list's members share one path, so their number and order do not show.
export function byPath(
  value: unknown,
  path = "",
  found = new Map<string, unknown[]>(),
): Map<string, unknown[]> {
  found.set(path, [...(found.get(path) ?? []), value]);
  if (Array.isArray(value)) for (const member of value) byPath(member, `${path}[]`, found);
  else if (typeOf(value) === "object")
    for (const [key, member] of Object.entries(value as object)) byPath(member, `${path}.${key}`, found);
  return found;
}

// Each is the end of a path, such as "shapes[].m", and covers all that lies under it.
export interface Promises {
  facts: readonly string[]; // Each old value is still among the new ones.
  optional: readonly string[]; // It may be null or empty where it was not.
}

export const lies = (path: string, under: string): boolean =>
  `${path}.`.replaceAll("[]", ".[]").includes(`.${under}.`.replaceAll("[]", ".[]"));

// No correction of the model is this large, and every change of unit is.
const MOST_CORRECTION = 10;
const MAGNITUDES =
  /\.((predicted|low|high|best|limit|total)_us|predicted_cycles|estimated_ns|compulsory_bytes|share|top1)$/;

// For a report: each field keeps its name, its type and its unit, and each fact its value.
export function breaches(old: unknown, now: unknown, { facts, optional }: Promises): string[] {
  const present = byPath(now);
  const given = (values: unknown[] = []) => values.filter((value) => value !== null);
  return [...byPath(old)].flatMap(([path, all]) => {
    const [olds, nows] = [given(all), given(present.get(path))];
    const isOptional = optional.some((key) => lies(path, key));
    if (!present.has(path)) {
      const parent = path.slice(0, Math.max(path.lastIndexOf("."), 0));
      const isInEmpty = path.endsWith("[]") || !present.get(parent)?.some((one) => typeOf(one) === "object");
      return isOptional && isInEmpty ? [] : [`${path} is gone`];
    }
    // What was always null has shown no type.
    if (olds.length === 0) return [];
    if (nows.length === 0) return isOptional ? [] : [`${path} is null`];
    const types = new Set(olds.map(typeOf));
    const other = nows.map(typeOf).find((type) => !types.has(type));
    if (other) return [`${path} was ${[...types].join(" or ")}, and is ${other}`];

    if (facts.some((key) => lies(path, key))) {
      const lost = olds.find((one) => typeof one !== "object" && !nows.some((value) => isSame(one, value)));
      return lost === undefined
        ? []
        : [`${path} had ${JSON.stringify(lost)}, and has ${JSON.stringify(nows)}`];
    }
    if (!MAGNITUDES.test(path)) return [];
    const [was, is] = [Math.max(...olds.map(Number)), Math.max(...nows.map(Number))];
    const moved = was > 0 && Math.max(is / was, was / is) > MOST_CORRECTION;
    return moved ? [`${path} was ${was}, and is ${is}: another unit?`] : [];
  });
}
