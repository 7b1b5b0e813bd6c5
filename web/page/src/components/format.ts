// Numbers for people: with their unit, and no more digits than the model earns.
import type { Device, Problem } from "@rooftile/wasm";

const LOCALE = "en-US"; // As in the core's sentences.
const threeDigits = new Intl.NumberFormat(LOCALE, {
  minimumSignificantDigits: 3,
  maximumSignificantDigits: 3,
});
const upToThreeDigits = new Intl.NumberFormat(LOCALE, { maximumSignificantDigits: 3 });
const whole = new Intl.NumberFormat(LOCALE, { maximumFractionDigits: 0 });

export const count = (value: number): string => whole.format(value);
export const brief = (value: number): string => upToThreeDigits.format(value);

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function percent(fraction: number, decimals = 0): string {
  return `${(fraction * 100).toFixed(decimals)}%`;
}

// Above 1, it is a gain.
export const speedup = (ratio: number): string => `×${ratio.toFixed(2)}`;

// Making a format takes far longer than using one, and a keystroke formats hundreds of times.
const fixedFormats: Intl.NumberFormat[] = [];

function withDecimals(decimals: number): Intl.NumberFormat {
  fixedFormats[decimals] ??= new Intl.NumberFormat(LOCALE, {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
    signDisplay: "negative",
  });
  return fixedFormats[decimals];
}

// One unit and one number of decimals for a set of times, so that they line up and compare at a glance.
export interface TimeScale {
  unit: string;
  perUnitUs: number;
  number(us: number): string;
  text(us: number): string;
}

export function timeScale(typicalUs: number): TimeScale {
  const [unit, perUnitUs] = typicalUs >= 999_500 ? ["s", 1e6] : typicalUs >= 999.5 ? ["ms", 1e3] : ["µs", 1];
  const decimals = threeDigits.format(typicalUs / perUnitUs).split(".")[1]?.length ?? 0;
  const digits = withDecimals(decimals);
  const number = (us: number): string => digits.format(us / perUnitUs).replace("-", "−");
  return { unit, perUnitUs, number, text: (us) => `${number(us)}\u00a0${unit}` };
}

export function timeRange(lowUs: number, highUs: number, scale: TimeScale): string {
  return `${scale.number(lowUs)} to ${scale.text(highUs)}`;
}

export const time = (us: number): string => timeScale(us).text(us);

export const kibibytes = (bytes: number): string => `${count(bytes / 1024)}\u00a0KiB`;

const DECIMAL_PREFIXES = ["", "k", "M", "G", "T"];
const BINARY_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];

// The step whose number stays under 1,000 once it is rounded.
function stepOf(value: number, base: number, steps: number): number {
  let step = 0;
  while (step < steps - 1 && value / base ** step >= 999.5) step++;
  return step;
}

// 3.35e12 and "B/s" give "3.35 TB/s".
export function prefixed(value: number, unit: string): string {
  const step = stepOf(value, 1000, DECIMAL_PREFIXES.length);
  return `${brief(value / 1000 ** step)}\u00a0${DECIMAL_PREFIXES[step]}${unit}`;
}

export function binarySize(bytes: number): string {
  const step = stepOf(bytes, 1024, BINARY_UNITS.length);
  return `${brief(bytes / 1024 ** step)}\u00a0${BINARY_UNITS[step]}`;
}

// With the figures that an override can change.
export function deviceText({ name, sms, clock_mhz, dram_gbps }: Device): string {
  return `${name} (${sms} SMs, ${count(clock_mhz)} MHz, ${count(dram_gbps)} GB/s)`;
}

// A folder stands for its files.
export function filesText(files: readonly File[] = []): string {
  const names = [...new Set(files.map(({ name }) => name.split("/")[0]))];
  return names.length > 2 ? `${files.length} files` : names.join(" and ");
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const sentence = (clause: string): string => capitalised(clause) + (/[.?]$/.test(clause) ? "" : ".");

// "fp8", "nvfp4", "bf16 by mxfp4"
export function operandTypes({
  dtype,
  b_dtype,
  scales,
}: Pick<Problem, "dtype" | "b_dtype" | "scales">): string {
  const b = scales === "nvfp4" ? scales : `${scales === "mx" ? "mx" : ""}${b_dtype}`;
  return dtype === b_dtype ? b : `${dtype} by ${b}`;
}
