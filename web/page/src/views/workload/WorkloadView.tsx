import "./workload.css";
import type { Request, WorkloadSettings } from "@rooftile/wasm";
import type { VNode } from "preact";
import { AnswerStatus } from "../../components/AnswerCard.tsx";
import { TRACE_PYTORCH } from "../../components/command.ts";
import { Field, faultOf } from "../../components/Field.tsx";
import { OVERRIDES } from "../../components/fields.ts";
import { Note } from "../../components/Note.tsx";
import { Progress } from "../../components/Progress.tsx";
import { blamedAfter, isAboutDevice, settingsAfter, settingsOf } from "../../engine/settings.ts";
import { useJob } from "../../engine/useJob.ts";
import { FileDrop } from "../../shell/FileDrop.tsx";
import type { FirstQuestion, ViewProps } from "../../shell/views.ts";
import { heldFiles } from "../../state/files.ts";
import type { State } from "../../state/state.ts";
import { update } from "../../state/store.ts";
import { Configs, NAMES, TOP } from "./Configs.tsx";
import { EXAMPLES } from "./examples.ts";
import { Options, PLAN_FIELDS } from "./Options.tsx";
import { Shapes } from "./Shapes.tsx";
import { Summary } from "./Summary.tsx";
import { PREFIX, type Source, workloadLane } from "./source.ts";
import { NO_WORKLOAD } from "./view.ts";
import { Worklist } from "./Worklist.tsx";

// Of the skipped records and the worklist. The table fetches its own rows.
const LISTED = 100;

const CAPTURES = {
  "Log the GEMMs of any program on NVIDIA":
    "CUBLASLT_LOG_LEVEL=2 CUBLASLT_LOG_FILE=gemms.log python serve.py",
  "On AMD": "HIPBLASLT_LOG_MASK=64 HIPBLASLT_LOG_FILE=gemms.yaml python serve.py",
  "Trace PyTorch, with shapes and times": TRACE_PYTORCH,
};

function Invitation({ lost }: { lost: boolean }): VNode {
  const examples = Object.entries(EXAMPLES).map(([name, { label, changes }]) => ({
    label,
    open: () => update({ ...NO_WORKLOAD, ...changes, workload_example: name }),
  }));
  return (
    <FileDrop
      title="Find where a workload's GEMM time goes"
      examples={examples}
      commands={CAPTURES}
      lost={lost}
    >
      A model's config.json, a table or list of MxNxK, a hipBLASLt, rocBLAS or cuBLAS log, a TunableOp file,
      an Inductor autotune log, a CUTLASS profile or a PyTorch trace.
    </FileDrop>
  );
}

function requestOf(state: State): Request<"workload"> {
  // A Triton kernel's names say whether it can split K and order its tiles, so they bear on the plan.
  const names = ["", "triton"].includes(state.workload_family) ? [NAMES] : [];
  return {
    ...({
      ...settingsOf(state, OVERRIDES),
      ...settingsAfter(PREFIX, state, [...PLAN_FIELDS, TOP, ...names]),
    } as WorkloadSettings),
    ...(state.workload_compare_profile && { compare: state.workload_compare_profile }),
    key: state.workload_files || state.workload_example,
    command: "workload",
    limit: LISTED,
  };
}

export function questionOf(state: State): FirstQuestion {
  return { lane: workloadLane, request: requestOf(state), files: heldFiles(state.workload_files) };
}

function Plan({ caveat, ...props }: ViewProps & { files: readonly File[]; caveat?: string }): VNode {
  const { state, device, files } = props;
  const job = useJob(workloadLane, requestOf(state), files);
  const { good, busy, cancelled } = job;
  const error = faultOf(job.error, OVERRIDES) ? job.error : blamedAfter(PREFIX, job.error);
  const marked =
    !!faultOf(error, [...PLAN_FIELDS, ...OVERRIDES, NAMES]) || (isAboutDevice(job.error) && !device);
  let source: Source | undefined;
  if (good) {
    const { command: _command, limit: _limit, ...settings } = good.request;
    source = { files, settings, report: good.report, stale: busy || !!error };
  }
  // A model's config takes no time, and a bar that came and went with each key would shake the page.
  const isSlow = !good || cancelled || job.progress !== undefined;
  return (
    <div class="stack workload">
      <Options {...props} report={good?.report} error={error} />
      {caveat && <Note tone="warn">{caveat}</Note>}
      {isSlow && <Progress job={job} doing="Planning" />}
      {error && !busy && <AnswerStatus fault={error.message} marked={marked} answered={!!good} />}
      {!source && faultOf(error, [NAMES]) && <Field spec={NAMES} state={state} error={error} />}
      {source && (
        <div class={error || (busy && isSlow) ? "stack stale" : "stack"} aria-busy={busy}>
          <Summary source={source} />
          {source.report.tuning.basis !== "predicted" && <Worklist state={state} source={source} />}
          <Shapes state={state} source={source} />
          <Configs state={state} source={source} error={error} />
        </div>
      )}
    </div>
  );
}

export function WorkloadView(props: ViewProps): VNode {
  const { state } = props;
  const example = Object.hasOwn(EXAMPLES, state.workload_example)
    ? EXAMPLES[state.workload_example]
    : undefined;
  const files = heldFiles(state.workload_files) ?? example?.files;
  if (!files) return <Invitation lost={state.workload_files !== ""} />;
  return (
    <Plan
      key={state.workload_files || state.workload_example}
      {...props}
      files={files}
      caveat={example?.caveat}
    />
  );
}
