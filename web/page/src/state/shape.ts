// Three sizes, however a log, a paper or Python would write them.
import type { State } from "./state.ts";

export type Sizes = Pick<State, "m" | "n" | "k">;

export interface Reading {
  sizes: Sizes;
  certain: boolean; // Otherwise the text is as likely to be one size, with its thousands marked.
}

function matchSizes(text: string, size: string, apart: string): Sizes | undefined {
  const named = ["m", "n", "k"].map((name) => `(?:${name} ?= ?)?(${size})`);
  const found = new RegExp(String.raw`^[([]?${named.join(`(?:${apart})`)}[)\]]?$`, "i").exec(text);
  const [m, n, k] = found?.slice(1).map((digits) => digits.replaceAll(",", "")) ?? [];
  return m && n && k ? { m, n, k } : undefined;
}

// "64,128,256" and "4,194,304" have one form. The sizes of a GEMM are mostly multiples of 8, and a size of
// millions is mostly one of 1,024.
function readGroups(sizes: Sizes): Reading | undefined {
  const { m, n, k } = sizes;
  const isRoundSize = Number(m + n + k) % 1024 === 0;
  const isRoundShape = Number(n) % 8 === 0 && Number(k) % 8 === 0;
  if (isRoundSize && !isRoundShape) return undefined;
  // Few sizes reach a hundred million.
  return { sizes, certain: !isRoundSize && (isRoundShape || m.length === 3) };
}

export function readShape(typed: string): Reading | undefined {
  const text = typed.trim();
  // Commas mark thousands where something else parts the sizes: "4,096 x 14,336 x 4,096".
  const sizes =
    matchSizes(text, String.raw`\d{1,3}(?:,\d{3})+|\d+`, String.raw`\s*[x×*]\s*|,?\s+|,(?=[nk])`) ??
    matchSizes(text, String.raw`\d+`, String.raw`\s*[x×*,]\s*|\s+`);
  // Only a group of thousands starts with a zero: "1,048,576".
  if (!sizes || Object.values(sizes).some((size) => /^0\d/.test(size))) return undefined;
  return /^\d{1,3}([,\s])\d{3}\1\d{3}$/.test(text) ? readGroups(sizes) : { sizes, certain: true };
}

export function splitShape(text: string): Sizes | undefined {
  const reading = readShape(text);
  return reading?.certain ? reading.sizes : undefined;
}

export const shapeText = ({ m, n, k }: Sizes): string => `${m}x${n}x${k}`;
