// The answer for the whole run, and what can be done with it.
import type { DeviceSummary, DiagnosisReport } from "@rooftile/wasm";
import type { VNode } from "preact";
import { AnswerCard } from "../../components/AnswerCard.tsx";
import { CopyButton } from "../../components/Copy.tsx";
import { count, filesText, time } from "../../components/format.ts";
import { KindBar } from "../../components/KindBar.tsx";
import { Note, Notes } from "../../components/Note.tsx";
import { HandOver } from "../../shell/HandOver.tsx";
import { heldFiles } from "../../state/files.ts";
import type { State } from "../../state/state.ts";
import { update } from "../../state/store.ts";
import { ChooseBaseline } from "./ChooseBaseline.tsx";
import { INVENTED } from "./examples.ts";
import { Advice, tierAddress } from "./KernelCard.tsx";
import { deviceChanges, sourceOf } from "./request.ts";
import { VerdictName } from "./verdicts.tsx";
import { NO_RUN } from "./view.ts";

// With the chosen kernel, and with links to this site's manual, which lead there wherever it is pasted.
function portableMarkdown({ markdown, kernels, tier_pages }: DiagnosisReport, state: State): string {
  const linked = (line: string): string =>
    tier_pages.reduce((text, { tier, title, path }) => {
      const name = `tier ${tier} (${title})`;
      return text.replace(name, () => `[${name}](${new URL(tierAddress(path), location.href)})`);
    }, line);
  const chosen = kernels[Number(state.diagnose_chosen)]?.markdown ?? "";
  return (markdown + chosen).replace(/^Read next, .*/gm, linked);
}

export function StartOver(): VNode {
  return (
    <button type="button" class="button compact" onClick={() => update(NO_RUN)}>
      Start over
    </button>
  );
}

interface Props {
  state: State;
  report: DiagnosisReport;
  device: DeviceSummary | undefined;
  stale: boolean;
}

function GpuNotes({ state, report, device }: Props): VNode {
  const notes = [...new Set(report.gpus.map(({ note }) => note))].filter(Boolean);
  return (
    <>
      {notes.map((note) => (
        <Note key={note} tone="info">
          {note}{" "}
          {device && !state.diagnose_gpu && (
            <button type="button" class="plain link" onClick={() => update({ diagnose_gpu: "chosen" })}>
              Use the GPU chosen at the top ({device.name})
            </button>
          )}
        </Note>
      ))}
    </>
  );
}

function Gpus({ gpus }: Pick<DiagnosisReport, "gpus">): VNode {
  return (
    <dl class="facts">
      {gpus.map(({ label, verdict, total_us, calls }, index) => (
        <div key={index}>
          <dt>{label}</dt>
          <dd>
            <VerdictName verdict={verdict} />, {total_us === null ? `${count(calls)} calls` : time(total_us)}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Kinds({ report: { kinds, kernel_count, total_us } }: Pick<Props, "report">): VNode | null {
  if (!total_us || kernel_count < 2) return null;
  const parts = kinds.map((part) => ({
    kind: part.kind,
    name: part.kind,
    us: part.total_us ?? 0,
    share: part.share ?? 0,
  }));
  return <KindBar parts={parts} fullUs={total_us} />;
}

export function RunAnswer(props: Props): VNode {
  const { state, report, stale } = props;
  const files = heldFiles(state.diagnose_files);
  const origin = sourceOf(state) === "digest" ? "A summary, without its files" : filesText(files);
  const gpu = report.gpus.length === 1 && report.gpus[0]?.label;
  // A shape that was typed is not in the files.
  const hasShapes =
    !state.diagnose_shape && report.kernels.some(({ shapes, operation }) => shapes.length > 0 && !operation);
  const toWorkload = files && hasShapes && (
    <HandOver compact to="workload" files={files} changes={deviceChanges(state, report.gpus[0])}>
      See its GEMMs by shape
    </HandOver>
  );
  return (
    <AnswerCard question={[origin, ...report.formats, gpu]} answer={report.answer}>
      <Advice title="First step" steps={report.first_step ? [report.first_step] : []} kind="first" />
      <Kinds report={report} />
      <p>{report.summary}</p>
      {report.gpus.length > 1 && <Gpus gpus={report.gpus} />}
      {files?.[0]?.name.startsWith(INVENTED) && (
        <Note tone="info">These figures are invented, to show the view. They describe no real run.</Note>
      )}
      <GpuNotes {...props} />
      <Notes tone="warn" texts={report.warnings} />
      <div class="row openers">
        {toWorkload}
        <CopyButton
          text={() => portableMarkdown(report, state)}
          labels={["Copy as Markdown", "Markdown copied"]}
          disabled={stale}
        />
        {files && <ChooseBaseline />}
        <StartOver />
      </div>
    </AnswerCard>
  );
}
