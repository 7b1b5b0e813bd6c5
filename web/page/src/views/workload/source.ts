// The workload that the cards ask about, and the way from one of its shapes to Rank.
import type { ExpertGemm, Family, Problem, WorkloadReport, WorkloadSettings } from "@rooftile/wasm";
import { operandTypes } from "../../components/format.ts";
import { Lane } from "../../engine/lane.ts";
import { openLayer, openRanking } from "../../state/ranking.ts";

export const PREFIX = "workload_";

// Its worker keeps the plan, so it serves nothing else.
export const workloadLane = new Lane();

export interface Source {
  files: readonly File[];
  settings: WorkloadSettings; // Those that `report` answers.
  report: WorkloadReport;
  // A newer plan is being made, or could not be. To ask about this one would make it again.
  stale: boolean;
}

// A GEMM of the workload. The experts' are named by their tokens, as `work` has it.
export type Shape = Problem & { work: string; moe: ExpertGemm | null; family: Family };

export function shapeText({ m, n, k, batch, groups, work, moe }: Shape): string {
  if (moe) return work;
  return `${batch > 1 ? `${batch} of ` : ""}${m}x${n}x${k}${groups > 1 ? ` in ${groups} groups` : ""}`;
}

export function typeText(problem: Problem): string {
  return `${operandTypes(problem)} ${problem.layout}${problem.accumulate ? " +C" : ""}`;
}

// On the kernel that the shape was priced on. The plan's pins and names are for the plan's family.
export function rankShape(shape: Shape, { settings, report }: Source): void {
  const { family } = shape;
  const { pins, split_k, names = "" } = family === report.family ? settings : ({} as WorkloadSettings);
  const pinned = { pins: typeof pins === "string" ? pins : "" };
  if (shape.moe) openLayer(shape.moe, family === "library" ? { family } : pinned);
  else openRanking(shape, { family, ...pinned, split_k: split_k ? "true" : "", names });
}
