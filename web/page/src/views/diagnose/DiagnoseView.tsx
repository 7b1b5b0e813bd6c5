import "./diagnose.css";
import type { CoreError, DiagnosisReport } from "@rooftile/wasm";
import type { VNode } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { Card } from "../../components/Card.tsx";
import { CommandLine } from "../../components/Code.tsx";
import { TRACE_PYTORCH } from "../../components/command.ts";
import { Field, type FieldSpec, faultOf } from "../../components/Field.tsx";
import { FieldGroup, FoldedFields } from "../../components/FieldGroup.tsx";
import { filesText } from "../../components/format.ts";
import { Note, withCode } from "../../components/Note.tsx";
import { Progress } from "../../components/Progress.tsx";
import { slowLane } from "../../engine/lane.ts";
import { blamedAfter } from "../../engine/settings.ts";
import { useJob } from "../../engine/useJob.ts";
import { FileDrop } from "../../shell/FileDrop.tsx";
import type { ViewProps } from "../../shell/views.ts";
import { heldFiles } from "../../state/files.ts";
import type { State } from "../../state/state.ts";
import { amend, update } from "../../state/store.ts";
import { Baseline } from "./Baseline.tsx";
import { countersExample, traceExample } from "./examples.ts";
import { Flowchart } from "./Flowchart.tsx";
import { ALL_FIELDS, FIGURES, GEMM, MODEL, PREFIX, THRESHOLDS } from "./fields.ts";
import { DETAIL_ID, KernelCard } from "./KernelCard.tsx";
import { KernelRoofline } from "./KernelRoofline.tsx";
import { Operations } from "./Operations.tsx";
import { RunAnswer, StartOver } from "./RunAnswer.tsx";
import { commandOf, filesOf, requestOf, sourceOf } from "./request.ts";
import { TimeShare } from "./TimeShare.tsx";
import { openRun } from "./view.ts";

const COMMANDS = {
  "On NVIDIA": "ncu --set full --csv --page raw --log-file counters.csv ./your_app",
  "On AMD (then choose the folder that it writes)": "rocprof-compute profile --name counters -- ./your_app",
  "In PyTorch, on either": TRACE_PYTORCH,
};

interface OptionsProps extends ViewProps {
  error: CoreError | undefined;
  hasModel: boolean;
}

function Options({ state, device, error, hasModel }: OptionsProps): VNode {
  const gpu: FieldSpec = {
    key: "diagnose_gpu",
    label: "Peaks and features of",
    input: [
      ["", "The GPU that the file names"],
      ["chosen", `The GPU chosen at the top${device ? ` (${device.name})` : ""}`],
    ],
  };
  return (
    <Card title="Options">
      <div class="gpu-choice">
        <Field spec={gpu} state={state} />
      </div>
      <div>
        <FoldedFields
          title={
            hasModel
              ? "How the model ran, where the trace does not say"
              : "A GEMM's shape, where the file has none"
          }
          specs={hasModel ? MODEL : GEMM}
          width="narrow"
          state={state}
          error={error}
        />
        <FoldedFields title="Thresholds" specs={THRESHOLDS} width="narrow" state={state} error={error} />
      </div>
      <CommandLine text={commandOf(state)} stale={!!faultOf(error, ALL_FIELDS)} />
    </Card>
  );
}

function RemoveBaseline(): VNode {
  return (
    <button
      type="button"
      class="button compact"
      onClick={() => update({ diagnose_baseline: "", diagnose_digest: "" })}
    >
      Remove the baseline
    </button>
  );
}

function Kernels({ state, report }: { state: State; report: DiagnosisReport }): VNode | null {
  const chosen = report.kernels[Number(state.diagnose_chosen)] ?? report.kernels[0];
  if (!chosen) return null;
  const removable = sourceOf(state) === "files";
  return (
    <>
      {report.baseline && <Baseline baseline={report.baseline} tools={removable && <RemoveBaseline />} />}
      {report.kernel_count > 1 && <TimeShare report={report} chosen={chosen} />}
      <div class="kernel-detail" id={DETAIL_ID}>
        <KernelCard state={state} report={report} kernel={chosen} />
        <div class="stack">
          <Flowchart kernel={chosen} thresholds={report.thresholds} />
          <KernelRoofline kernels={report.kernels} chosen={chosen} />
        </div>
      </div>
      <Operations report={report} chosen={chosen} />
    </>
  );
}

function Invitation({ state }: { state: State }): VNode {
  return (
    <FileDrop
      title="Find the kernel to work on, and what limits it"
      examples={[
        { label: "Try example counters", open: () => update(openRun([countersExample()])) },
        { label: "Try an example trace", open: () => update(openRun([traceExample()])) },
      ]}
      commands={COMMANDS}
      folders
      lost={state.diagnose_files !== ""}
    >
      Nsight Compute's text or CSV, an Nsight Systems summary or trace, rocprof's, rocprofv3's or
      rocprof-compute's files, a PyTorch trace or key_averages table, or a metrics.json. Give the files of one
      run together. With a serving engine's trace, add its model's config.json.
    </FileDrop>
  );
}

export function DiagnoseView(props: ViewProps): VNode {
  const { state, device } = props;
  const source = sourceOf(state);
  const baseline = heldFiles(state.diagnose_baseline);
  const files = useMemo(() => filesOf(state), [state.diagnose_files, state.diagnose_baseline]);
  const job = useJob(slowLane, requestOf(state), files);
  const error = blamedAfter(PREFIX, job.error);
  // The last good answer is of another run than a link that cannot be read.
  const unreadable = source === "digest" && error !== undefined && !faultOf(error, ALL_FIELDS);
  const report = source && !unreadable ? job.good?.report : undefined;
  const stale = job.busy || !!job.error;

  useLayoutEffect(() => {
    if (report && !stale && source === "files") amend({ diagnose_digest: JSON.stringify(report.digest) });
  }, [report, stale, source]);

  return (
    <div class="stack diagnose">
      {!source && <Invitation state={state} />}
      {(!source || source === "figures") && (
        <Card
          title={source ? "One kernel's figures" : "Or type one kernel's figures"}
          aside="Any that you have"
        >
          <FieldGroup specs={FIGURES} width="narrow" state={state} error={error} />
        </Card>
      )}
      {source === "files" && <Progress job={job} doing={`Reading ${filesText(files)}`} />}
      {source && error && !faultOf(error, ALL_FIELDS) && (
        <Note tone="bad">
          <p class="lines">
            {source === "digest" && "This link's summary could not be read. "}
            {withCode(error.message)}
          </p>
          <p class="row openers">
            {baseline && <RemoveBaseline />}
            <StartOver />
          </p>
        </Note>
      )}
      {report && (
        <div class={job.error || (job.busy && source === "files") ? "stack stale" : "stack"}>
          <RunAnswer state={state} report={report} device={device} stale={stale} />
          <Kernels state={state} report={report} />
        </div>
      )}
      {source && (
        <Options {...props} error={error} hasModel={source === "files" && !!report?.match_notes.length} />
      )}
    </div>
  );
}
