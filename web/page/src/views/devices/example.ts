// A profile to look at before the user has one. No card was measured for it.
import type { Measurement, Profile } from "@rooftile/wasm";

export const EXAMPLE_BASE = "h100-sxm";

// GB/s, at 8 KiB and each fourfold of it.
const CURVES = [
  ["hot", "read", [700, 2300, 4500, 5400, 5550, 5550, 5200, 3300, 3090, 3080]],
  ["hot", "write", [500, 1500, 2900, 3600, 3800, 3800, 3700, 3100, 2960, 2950]],
  ["hot", "copy", [600, 1900, 3700, 4500, 4650, 4600, 4300, 3000, 2830, 2820]],
  ["cold", "read", [4, 16, 60, 230, 760, 1750, 2600, 2950, 3060, 3080]],
  ["cold", "write", [4, 15, 58, 220, 720, 1650, 2480, 2820, 2930, 2950]],
  ["cold", "copy", [3, 13, 50, 190, 640, 1500, 2330, 2690, 2800, 2820]],
] as const;

// In TFLOP/s. The card is throttled, so that the view has something to find.
const PEAKS = [
  ["matrix", "bf16", "wgmma.m64n256k16", 660],
  ["matrix", "fp16", "wgmma.m64n256k16", 650],
  ["matrix", "fp8", "wgmma.m64n256k32", 1320],
  ["matrix", "tf32", "wgmma.m64n256k8", 330],
  ["compute", "fp32", "fma.f32", 59],
] as const;

export function inventedProfile(base: Profile): Profile {
  const memory = CURVES.flatMap(([cache, access, rates]) =>
    rates.map(
      (rate, step): Measurement => ({
        kind: "memory",
        status: "ok",
        access,
        cache,
        working_set_bytes: 8192 * 4 ** step,
        value: rate * 1e9,
      }),
    ),
  );
  const peaks = PEAKS.map(
    ([kind, dtype, instruction, rate]): Measurement => ({
      kind,
      status: "ok",
      dtype,
      instruction,
      value: rate * 1e12,
    }),
  );
  return {
    ...base,
    device: { ...base.device, name: "Invented H100", aliases: [] },
    measurements: [
      ...memory,
      ...peaks,
      { kind: "matrix", status: "unsupported", dtype: "fp4", reason: "sm_90 has no fp4 matrix instruction." },
      { kind: "launch", status: "ok", value: 2.4e-6 },
    ],
    probe: {
      backend: "cuda",
      driver: "No driver",
      version: 1,
      quick: true,
      notes: ["These measurements are invented, to show the view. They describe no real card."],
    },
  };
}
