// Whether new output keeps all that old output had. Fields may be added.

export interface Freedoms {
  // Keys whose value may change, if it keeps its fields, their types and its unit.
  free?: readonly string[];
  // The same, for those that may also become null or empty, or cease to be.
  optional?: readonly string[];
  // Keys that need only be there.
  opaque?: readonly string[];
  // Lists whose order may change, and lists that may gain members too.
  unordered?: readonly string[];
  growing?: readonly string[];
}

// No correction is this large, and every change of unit is.
const MOST_CORRECTION = 10;
const MAGNITUDES = /\.(predicted_us|predicted_cycles|best_us|limit_us|estimated_ns|share|top1)$/;

const typeOf = (value: unknown): string =>
  value === null ? "null" : Array.isArray(value) ? "array" : typeof value;

const isEmpty = (value: unknown): boolean => value === null || (Array.isArray(value) && value.length === 0);

// Every value in it, by its path. A list's members share one path.
function flatten(value: unknown, path: string, found = new Map<string, unknown[]>()): Map<string, unknown[]> {
  found.set(path, [...(found.get(path) ?? []), value]);
  if (Array.isArray(value)) for (const member of value) flatten(member, `${path}[]`, found);
  else if (typeOf(value) === "object")
    for (const [key, member] of Object.entries(value as object)) flatten(member, `${path}.${key}`, found);
  return found;
}

function shapeBreaches(old: unknown, now: unknown, root: string): string[] {
  const present = flatten(now, root);
  return [...flatten(old, root)].flatMap(([path, olds]) => {
    const nows = present.get(path);
    // A list of sentences may come to be empty.
    if (!nows)
      return path.endsWith("[]") && olds.every((one) => typeof one === "string") ? [] : [`${path} is gone`];
    // What was always null has shown no type.
    const types = new Set(olds.map(typeOf));
    const other = olds.some((one) => one !== null) && nows.map(typeOf).find((type) => !types.has(type));
    if (other) return [`${path} was ${[...types].join(" or ")}, and is ${other}`];
    const [was, is] = [Math.max(...olds.map(Number)), Math.max(...nows.map(Number))];
    const moved = MAGNITUDES.test(path) && was > 0 && Math.max(is / was, was / is) > MOST_CORRECTION;
    return moved ? [`${path} was ${was}, and is ${is}: another unit?`] : [];
  });
}

function listBreaches(old: unknown[], now: unknown[], rules: Freedoms, path: string, key: string): string[] {
  const grows = rules.growing?.includes(key);
  if (now.length < old.length || (now.length > old.length && !grows))
    return [`${path} had ${old.length} members, and has ${now.length}`];
  const anyOrder = grows || rules.unordered?.includes(key);
  const left = [...now];
  return old.flatMap((member, at) => {
    const against = (other: unknown): string[] => breaches(member, other, rules, `${path}[${at}]`);
    const match = anyOrder ? left.findIndex((other) => against(other).length === 0) : 0;
    if (match < 0) return [`${path}[${at}] has no match`, ...against(now[at])];
    return against(left.splice(match, 1)[0]);
  });
}

// A sentence for each thing that was lost or changed.
export function breaches(old: unknown, now: unknown, rules: Freedoms = {}, path = ""): string[] {
  const key = path.slice(path.lastIndexOf(".") + 1);
  if (now === undefined) return [`${path} is gone`];
  if (rules.opaque?.includes(key)) return [];
  const isOptional = rules.optional?.includes(key);
  if (isOptional && (isEmpty(old) || isEmpty(now))) return [];
  if (isOptional || rules.free?.includes(key)) return shapeBreaches(old, now, path);
  if (Array.isArray(old) && Array.isArray(now)) return listBreaches(old, now, rules, path, key);
  if (typeOf(old) === "object" && typeOf(now) === "object") {
    const fields = now as Record<string, unknown>;
    return Object.entries(old as object).flatMap(([name, value]) =>
      breaches(value, fields[name], rules, `${path}.${name}`),
    );
  }
  // The last digits of a sum depend on its order.
  const near =
    typeof old === "number" && typeof now === "number" && Math.abs(now - old) <= 1e-9 * Math.abs(old);
  return near || old === now ? [] : [`${path} was ${JSON.stringify(old)}, and is ${JSON.stringify(now)}`];
}
