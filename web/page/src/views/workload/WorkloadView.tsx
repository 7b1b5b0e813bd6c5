import "./workload.css";
import type { VNode } from "preact";
import { AnswerStatus } from "../../components/AnswerCard.tsx";
import { CommandLine } from "../../components/Code.tsx";
import { TRACE_PYTORCH } from "../../components/command.ts";
import { Field, faultOf } from "../../components/Field.tsx";
import { OVERRIDES } from "../../components/fields.ts";
import { Note } from "../../components/Note.tsx";
import { Progress } from "../../components/Progress.tsx";
import { blamedAfter, isAboutDevice } from "../../engine/settings.ts";
import { useJob } from "../../engine/useJob.ts";
import { FileDrop } from "../../shell/FileDrop.tsx";
import type { ViewProps } from "../../shell/views.ts";
import { update } from "../../state/store.ts";
import { Configs, hasConfigs } from "./Configs.tsx";
import { LOGS } from "./examples.ts";
import { NAMES, PLAN_FIELDS } from "./fields.ts";
import { openModel } from "./fitting.ts";
import { type Input, inputOf, useCarrying } from "./inputs.ts";
import { MODELS } from "./models.ts";
import { Operations } from "./Operations.tsx";
import { Options } from "./Options.tsx";
import { requestOf } from "./request.ts";
import { Scaling } from "./Scaling.tsx";
import { Shapes } from "./Shapes.tsx";
import { Summary } from "./Summary.tsx";
import { PREFIX, type Source, workloadLane } from "./source.ts";
import { NO_WORKLOAD } from "./view.ts";
import { Worklist } from "./Worklist.tsx";

const CAPTURES = {
  "Log the GEMMs of any program on NVIDIA":
    "CUBLASLT_LOG_LEVEL=2 CUBLASLT_LOG_FILE=gemms.log python serve.py",
  "On AMD": "HIPBLASLT_LOG_MASK=64 HIPBLASLT_LOG_FILE=gemms.yaml python serve.py",
  "Trace PyTorch, with shapes and times": TRACE_PYTORCH,
};

function Invitation({ lost }: { lost: boolean }): VNode {
  const examples = Object.entries(LOGS).map(([name, { label, changes }]) => ({
    label,
    open: () => update({ ...NO_WORKLOAD, ...changes, workload_example: name }),
  }));
  const models = Object.entries(MODELS).map(([id, { label }]) => ({ label, open: () => openModel(id) }));
  return (
    <FileDrop
      title="Find how long a model's steps take, and what to tune"
      presets={{ caption: "Or start from a well-known model", examples: models }}
      examples={examples}
      commands={CAPTURES}
      lost={lost}
    >
      A model's config.json, a table or list of MxNxK, a hipBLASLt, rocBLAS or cuBLAS log, a TunableOp file,
      an Inductor autotune log, a CUTLASS profile or a PyTorch trace.
    </FileDrop>
  );
}

function Plan({ input, ...props }: ViewProps & { input: Input }): VNode {
  const { state, device } = props;
  const { files, caveat } = input;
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
  useCarrying(state, source);
  // A model's config takes no time, and a bar that came and went with each key would shake the page.
  const isSlow = !good || cancelled || job.progress !== undefined;
  return (
    <div class="stack workload">
      <Options {...props} input={input} report={good?.report} error={error} />
      {caveat && <Note tone="warn">{caveat}</Note>}
      {isSlow && <Progress job={job} doing="Planning" />}
      {error && !busy && <AnswerStatus fault={error.message} marked={marked} answered={!!good} />}
      {!source && faultOf(error, [NAMES]) && <Field spec={NAMES} state={state} error={error} />}
      {source && (
        <div class={error || (busy && isSlow) ? "stack stale" : "stack"} aria-busy={busy}>
          <Summary state={state} source={source} />
          <Scaling report={source.report} />
          {source.report.steps.length > 0 && <Operations report={source.report} />}
          {source.report.tuning.basis !== "predicted" && <Worklist state={state} source={source} />}
          <Shapes state={state} source={source} />
          {hasConfigs(source) && <Configs state={state} source={source} error={error} />}
          <CommandLine text={source.report.command} inputs={input.texts} stale={source.stale} />
        </div>
      )}
    </div>
  );
}

export function WorkloadView(props: ViewProps): VNode {
  const { workload_files, workload_carried } = props.state;
  const input = inputOf(props.state);
  if (!input) return <Invitation lost={workload_files !== "" || workload_carried !== ""} />;
  return <Plan key={input.key} {...props} input={input} />;
}
