// The GPUs that a model needs, and opening a well-known one on that many.
import type { WorkloadReport } from "@rooftile/wasm";
import { attempt } from "../../shell/opening.ts";
import { changed } from "../../state/scopes.ts";
import type { State } from "../../state/state.ts";
import { EXAMPLES } from "./examples.ts";
import { questionOf } from "./request.ts";
import { NO_WORKLOAD } from "./view.ts";

export interface Parallelism {
  tp: number;
  ep: number;
}

// The core's, for the step that needs most. Nothing if all fit already, or one never would.
export function fittingParallelism({ steps }: WorkloadReport): Parallelism | undefined {
  const needs = steps.filter((step) => !step.fits_memory).map(({ memory }) => memory.fits_with);
  return needs.every((gpus) => gpus !== null) ? needs.toSorted((a, b) => b.tp - a.tp)[0] : undefined;
}

export const withParallelism = ({ tp, ep }: Parallelism): Partial<State> => ({
  workload_tp: String(tp),
  workload_ep: ep > 1 ? String(ep) : "",
});

// How many GPUs it needs depends on the one that is chosen, so the core is asked first.
export function openModel(id: string): void {
  attempt(async ({ state, signal, show }) => {
    show(EXAMPLES[id]?.label ?? id);
    const changes = { ...NO_WORKLOAD, workload_example: id };
    const { lane, request, files = [] } = questionOf(changed(state, changes));
    const answer = await lane.askAhead(request, signal, { files });
    const gpus = answer && "report" in answer && fittingParallelism(answer.report as WorkloadReport);
    return [{ changes: { ...changes, ...(gpus && withParallelism(gpus)) } }];
  });
}
