// The answer, how far to trust it, and what was made of the files.
import type { WorkloadReport } from "@rooftile/wasm";
import type { VNode } from "preact";
import { AnswerCard, JumpButton } from "../../components/AnswerCard.tsx";
import { Fact } from "../../components/Facts.tsx";
import { Fold } from "../../components/Fold.tsx";
import { FAMILY_NAMES } from "../../components/fields.ts";
import { brief, count, deviceText, percent, plural, timeRange, timeScale } from "../../components/format.ts";
import { Note, Notes, withCode } from "../../components/Note.tsx";
import { SplitKOffer } from "../../components/SplitKOffer.tsx";
import { Table } from "../../components/Table.tsx";
import { CopyReview } from "../../shell/CopyReview.tsx";
import { HandOver } from "../../shell/HandOver.tsx";
import type { State } from "../../state/state.ts";
import { update } from "../../state/store.ts";
import { hasConfigs, MoeFileButton } from "./Configs.tsx";
import { TOP } from "./fields.ts";
import { fittingParallelism, withParallelism } from "./fitting.ts";
import { StepBars } from "./Steps.tsx";
import { type Source, workloadLane } from "./source.ts";
import { TableDownload } from "./TableDownload.tsx";

function Skipped({ source }: { source: Source }): VNode {
  const { rows_skipped, totals, files } = source.report;
  return (
    <Fold title={`${plural(totals.rows_skipped, "record")} skipped`}>
      <div class="skipped">
        <Table
          label="Why each record was skipped"
          rows={rows_skipped}
          columns={[
            { heading: "Line", cell: ({ file, line }) => (files.length > 1 ? `${file}, ${line}` : line) },
            { heading: "Reason", class: "wraps", cell: ({ reason }) => reason },
          ]}
        />
      </div>
      {totals.rows_skipped > rows_skipped.length && (
        <div class="row">
          <span class="small">
            These are the first {count(rows_skipped.length)}. The JSON lists them all.
          </span>
          <TableDownload source={source} target="json" />
        </div>
      )}
    </Fold>
  );
}

function questionOf(report: WorkloadReport): (string | false)[] {
  const { steps, totals, family } = report;
  const [model] = steps.every(({ file }) => file === steps[0]?.file) ? steps.map((step) => step.model) : [];
  const common = [FAMILY_NAMES[family], deviceText(report.device)];
  if (!model) return [plural(report.rows_read, "record"), plural(totals.calls, "call"), ...common];
  const { parameters, active_parameters, tp, ep } = model;
  const billions = (weights: number): string => `${brief(weights / 1e9)}B`;
  return [
    model.model_type,
    `${billions(parameters)} parameters${active_parameters < parameters ? `, ${billions(active_parameters)} active` : ""}`,
    tp > 1 && `TP ${tp}`,
    ep > 1 && `EP ${ep}`,
    `${model.kv_dtype} KV cache`,
    ...common,
  ];
}

function FittingOffer({ report }: { report: WorkloadReport }): VNode | null {
  const gpus = fittingParallelism(report);
  if (!gpus) return null;
  return (
    <p>
      <button type="button" class="button primary" onClick={() => update(withParallelism(gpus))}>
        Use TP {gpus.tp}
        {gpus.ep > 1 && ` and EP ${gpus.ep}`}, which fits
      </button>
    </p>
  );
}

function Totals({ totals }: Pick<WorkloadReport, "totals">): VNode | null {
  const { predicted_us, low_us, high_us } = totals;
  if (low_us === null || high_us === null) return null;
  return (
    <dl class="facts">
      <Fact term="range">{timeRange(low_us, high_us, timeScale(predicted_us ?? 1))}</Fact>
      {totals.rests_on.map(({ evidence, share }) => (
        <Fact key={evidence} term={evidence}>
          {percent(share)} of the time
        </Fact>
      ))}
      <Fact term="waves">{percent(totals.wave_loss, 1)}</Fact>
      <Fact term="padding_loss">{percent(totals.padding_loss, 1)}</Fact>
    </dl>
  );
}

export function Summary({ state, source }: { state: State; source: Source }): VNode {
  const { report } = source;
  const { totals, comparison, notes } = report;
  const hasSteps = report.steps.length > 0;
  const actions = [
    report.files.every(({ format }) => format === "torch_trace" || format === "torch_table") && (
      <HandOver key="diagnose" to="diagnose" files={source.files}>
        Diagnose its kernels
      </HandOver>
    ),
    <CopyReview
      key="review"
      state={state}
      lane={workloadLane}
      request={{ ...source.settings, command: "workload_review" }}
      files={source.files}
    />,
    hasConfigs(source) && <MoeFileButton key="moe" source={source} />,
    hasConfigs(source) && (
      <JumpButton key="export" to={TOP.key}>
        Export
      </JumpButton>
    ),
  ];
  const assumptions = (
    <ul class="small assumptions" aria-label="What was assumed">
      {notes.map((note) => (
        <li key={note}>{withCode(note)}</li>
      ))}
    </ul>
  );
  // That a model does not fit is the whole headline.
  const misfit =
    report.steps.some((step) => !step.fits_memory) && /^(.+? not fit .+?\.) (.+)$/.exec(report.answer);
  const [, answer = report.answer, rest] = misfit || [];
  return (
    <AnswerCard question={questionOf(report)} answer={answer} actions={actions}>
      {rest && <p>{rest}</p>}
      <FittingOffer report={report} />
      {!hasSteps && <Totals totals={totals} />}
      {comparison && <Note tone="info">{comparison.answer}</Note>}
      <Notes tone="warn" texts={report.warnings} />
      {hasSteps && <StepBars report={report} />}
      <SplitKOffer gain={report.split_k_gain} setting="workload_split_k" />
      {notes.length > 0 && (hasSteps ? <Fold title="What was assumed">{assumptions}</Fold> : assumptions)}
      {totals.rows_skipped > 0 && <Skipped source={source} />}
    </AnswerCard>
  );
}
