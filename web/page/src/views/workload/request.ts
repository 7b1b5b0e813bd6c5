// From the state to the request.
import type { Request, WorkloadSettings } from "@rooftile/wasm";
import { OVERRIDES } from "../../components/fields.ts";
import type { Reading } from "../../engine/lane.ts";
import { settingsAfter, settingsOf } from "../../engine/settings.ts";
import type { FirstQuestion } from "../../shell/views.ts";
import type { State } from "../../state/state.ts";
import { MAX_LOSS, NAMES, PLAN_FIELDS, TOP } from "./fields.ts";
import { inputOf } from "./inputs.ts";
import { PREFIX, workloadLane } from "./source.ts";

// Of the skipped records and the worklist. The table fetches its own rows.
const LISTED = 100;

export function requestOf(state: State): Request<"workload"> {
  // A Triton kernel's names say whether it can split K and order its tiles, so they bear on the plan.
  const names = ["", "triton"].includes(state.workload_family) ? [NAMES] : [];
  return {
    ...({
      ...settingsOf(state, OVERRIDES),
      ...settingsAfter(PREFIX, state, [...PLAN_FIELDS, TOP, MAX_LOSS, ...names]),
    } as WorkloadSettings),
    ...(state.workload_compare_profile && { compare: state.workload_compare_profile }),
    key: inputOf(state)?.key,
    command: "workload",
    limit: LISTED,
  };
}

export function questionOf(state: State): FirstQuestion {
  return { lane: workloadLane, request: requestOf(state), files: inputOf(state)?.files };
}

// Without a device, the core plans for the trace's own. It fails at once for a file that could name none.
export async function gpuOf(trace: Reading, signal: AbortSignal): Promise<string | undefined> {
  const answer = await workloadLane.ask<"workload">({ command: "workload", limit: 0 }, signal, trace);
  return answer && "report" in answer ? answer.report.device.id : undefined;
}
