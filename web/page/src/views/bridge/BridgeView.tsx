import "./bridge.css";
import type { BridgeReport, CoreError, Request } from "@rooftile/wasm";
import type { VNode } from "preact";
import { AnswerCard, AnswerStatus } from "../../components/AnswerCard.tsx";
import { Card } from "../../components/Card.tsx";
import { Code, CommandLine } from "../../components/Code.tsx";
import { classes } from "../../components/classes.ts";
import { choices, type FieldSpec, faultOf } from "../../components/Field.tsx";
import { FieldGroup, FoldedFields } from "../../components/FieldGroup.tsx";
import { filesText, plural } from "../../components/format.ts";
import { Note, Notes, SmallPrint } from "../../components/Note.tsx";
import { Progress } from "../../components/Progress.tsx";
import { slowLane } from "../../engine/lane.ts";
import { blamedAfter, settingsAfter } from "../../engine/settings.ts";
import { useJob } from "../../engine/useJob.ts";
import { FileDrop } from "../../shell/FileDrop.tsx";
import { chooseFolder } from "../../shell/Intake.tsx";
import type { ViewProps } from "../../shell/views.ts";
import { heldFiles, holdFiles } from "../../state/files.ts";
import type { State } from "../../state/state.ts";
import { update } from "../../state/store.ts";
import { Coverage } from "./Coverage.tsx";
import { Download } from "./Download.tsx";
import EXAMPLE_SHEET from "./example-sheet.csv?raw";
import { Shapes } from "./Shapes.tsx";

const PREFIX = "bridge_";

const ARCH: FieldSpec = {
  key: "bridge_arch",
  label: "Architecture",
  input: [["", "gfx1250"], ...choices("gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201")],
};

const DEFAULTS: FieldSpec[] = [
  { key: "bridge_dtype", label: "Type", input: [["", "bf16"], ...choices("fp16", "fp8", "bf8")] },
  { key: "bridge_tokens", label: "A model's token counts", placeholder: "1,64,4096" },
  { key: "bridge_tp", label: "Its tensor parallelism", placeholder: "1", input: "numeric" },
  { key: "bridge_column_major", label: "A plain table holds BLAS calls", input: "switch" },
];

const FIELDS = [ARCH, ...DEFAULTS];

function Invitation({ lost }: { lost: boolean }): VNode {
  const open = (): void =>
    update({ bridge_files: holdFiles([new File([EXAMPLE_SHEET], "example-sheet.csv")]) });
  return (
    <FileDrop
      title="Which production shapes can CK-Tile run?"
      examples={[{ label: "Try an invented run sheet", open }]}
      commands={{
        "Capture shapes from hipBLASLt": "HIPBLASLT_LOG_MASK=32 HIPBLASLT_LOG_FILE=gemms.log python model.py",
        "Run an exported sweep on the GPU, then drop its folder here":
          "rooftile bridge run sweep --ck-root ~/composable_kernel",
      }}
      folders
      lost={lost}
    >
      A run sheet, or any log of GEMMs, gives the sweep's files and its predicted coverage. A sweep's folder,
      or its master_results.csv alone, gives its report.
    </FileDrop>
  );
}

function Options({ state, error }: { state: State; error: CoreError | undefined }): VNode {
  return (
    <Card title="Options">
      <FieldGroup specs={[ARCH]} state={state} error={error} />
      <FoldedFields title="Where the file does not say" specs={DEFAULTS} state={state} error={error} />
    </Card>
  );
}

function Findings({ report }: { report: BridgeReport }): VNode {
  const { disagreements, partly_wrong, oversize, stage } = report;
  return (
    <>
      {partly_wrong > 0 && (
        <Note tone="warn">On {plural(partly_wrong, "verified shape")}, some other kernel was wrong.</Note>
      )}
      {disagreements > 0 && (
        <Note tone="warn">The run and the prediction disagree on {plural(disagreements, "shape")}.</Note>
      )}
      {stage === "export" && oversize > 0 && (
        <Note tone="warn">
          A recent CK would also refuse {plural(oversize, "shape")} with a tensor of 2 GiB or more.
        </Note>
      )}
      <Notes tone="warn" texts={report.warnings} />
      <SmallPrint texts={report.notes} />
    </>
  );
}

function NextRun({ report, stale }: { report: BridgeReport; stale: boolean }): VNode | null {
  const { folder, run_command } = report;
  if (!run_command) return null;
  if (report.stage === "export")
    return (
      <Code
        name="Then run it on the GPU, and open its folder here"
        text={`python3 -m zipfile -e ${folder}.zip .\n${run_command}`}
        stale={stale}
      />
    );
  return report.outcomes.not_attempted > 0 ? (
    <Code name="To run the shapes that are left, on the GPU" text={run_command} stale={stale} />
  ) : null;
}

export function BridgeView({ state }: ViewProps): VNode {
  const files = heldFiles(state.bridge_files);
  const request = { ...settingsAfter(PREFIX, state, FIELDS), command: "bridge" } as Request<"bridge">;
  const job = useJob(slowLane, files && request, files);
  if (!files) return <Invitation lost={state.bridge_files !== ""} />;

  const report = job.good?.report;
  const error = blamedAfter(PREFIX, job.error);
  const stale = job.busy || job.error !== undefined;
  const source = filesText(files);
  return (
    <div class="stack bridge">
      <Progress job={job} doing={`Reading ${source}`} />
      {error && !job.busy && (
        <AnswerStatus fault={error.message} marked={!!faultOf(error, FIELDS)} answered={!!report} />
      )}
      {job.good && report && (
        <AnswerCard
          stale={stale}
          answer={report.answer}
          question={[
            source,
            plural(report.rows, "row"),
            `16 gemm_universal kernels${report.arch ? ` on ${report.arch}` : ""}`,
            report.stage === "export" ? "predicted from CK's rules" : "as CK's driver reported",
          ]}
        >
          <Findings report={report} />
          <div class="row">
            {report.folder && (
              <Download
                request={job.good.request}
                files={files}
                stage={report.stage}
                folder={report.folder}
                disabled={stale}
              />
            )}
            <button type="button" class="button" onClick={chooseFolder}>
              Open a sweep's folder
            </button>
            <button type="button" class="button" onClick={() => update({ bridge_files: "" })}>
              Start over
            </button>
          </div>
          <NextRun report={report} stale={stale} />
        </AnswerCard>
      )}
      {report?.stage !== "report" && <Options state={state} error={error} />}
      {report && (
        <div class={classes("stack", stale && "stale")}>
          <Coverage report={report} />
          <Shapes report={report} />
          <CommandLine text={report.command} stale={stale} />
        </div>
      )}
      {!report && job.error && <Invitation lost={false} />}
    </div>
  );
}
