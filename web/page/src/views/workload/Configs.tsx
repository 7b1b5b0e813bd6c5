// The few configs that cover the workload, and their export.
import type { CoreError, Family } from "@rooftile/wasm";
import type { VNode } from "preact";
import { jumpTo } from "../../components/AnswerCard.tsx";
import { Card } from "../../components/Card.tsx";
import { Code } from "../../components/Code.tsx";
import { EngineFiles } from "../../components/EngineFiles.tsx";
import { ExportedFiles } from "../../components/ExportedFiles.tsx";
import type { Choice } from "../../components/Field.tsx";
import { FieldGroup } from "../../components/FieldGroup.tsx";
import { ENGINE_NAMES, TUNER_TARGETS } from "../../components/fields.ts";
import { count, percent } from "../../components/format.ts";
import { Icon } from "../../components/Icon.tsx";
import { SmallPrint } from "../../components/Note.tsx";
import { notesBeside } from "../../components/SplitKOffer.tsx";
import { Table } from "../../components/Table.tsx";
import type { State } from "../../state/state.ts";
import { update } from "../../state/store.ts";
import { MAX_LOSS, NAMES, TOP } from "./fields.ts";
import type { Source } from "./source.ts";
import { PartStatus, usePart } from "./usePart.tsx";

const CUTLASS: Choice[] = [["cutlass", "CUTLASS: types and profiler"]];
const TARGETS: Partial<Record<Family, Choice[]>> = {
  triton: [
    ["triton", "Triton: configs to autotune"],
    ["triton-bench", "Triton: scripts that time them"],
    ["vllm", "vLLM: MoE and block-fp8 files"],
    ["sglang", "SGLang: MoE and block-fp8 files"],
    ...TUNER_TARGETS,
  ],
  cutlass2: CUTLASS,
  cutlass3: CUTLASS,
  ck: [["ck", "CK: TileEngine config"]],
};

function Files({ source, target }: { source: Source; target: string }): VNode {
  const part = usePart(source, { command: "workload_export", target });
  const { job } = part;
  // The files of the last target must not stand under the name of this one.
  const report = job.good && job.good.request.target !== target ? undefined : part.report;
  const stale = source.stale || job.busy;
  return (
    <>
      <PartStatus part={part} doing="Choosing configs" />
      {!report && job.busy && job.progress === undefined && <p class="muted">Choosing configs…</p>}
      {report && !job.error && !job.cancelled && (
        <div class="stack" aria-busy={stale}>
          <ExportedFiles files={report.files} target={target} />
          <EngineFiles exported={report} stale={stale} />
          <SmallPrint
            texts={notesBeside(source.report.split_k_gain, report.notes).filter(
              (note) => !source.report.cover?.answer.endsWith(note),
            )}
          />
          <Code name="The same export on the command line" text={report.command} stale={stale} />
        </div>
      )}
    </>
  );
}

// A model that is priced as the engines run it still gets Triton's configs.
function exportFamily({ report, settings }: Source): Family {
  return report.steps.length > 0 && !settings.family ? "triton" : report.family;
}

interface Props {
  state: State;
  source: Source;
  error?: CoreError;
}

export function Configs({ state, source, error }: Props): VNode {
  const { cover } = source.report;
  const family = exportFamily(source);
  const targets = TARGETS[family] ?? [];
  const target = (targets.find(([id]) => id === state.workload_target) ?? targets[0])?.[0];
  const fields = [
    TOP,
    MAX_LOSS,
    ...(targets.length > 1 ? [{ key: "workload_target", label: "Export for", input: targets } as const] : []),
    ...(family === "triton" ? [NAMES] : []),
  ];
  return (
    <Card title="Configs that cover it" aside={cover?.answer}>
      {cover && (
        <Table
          label="What each config serves"
          rows={cover.configs}
          columns={[
            { heading: "Config", namesRow: true, class: "wraps config", cell: (config) => config.text },
            { heading: "Shapes", numeric: true, cell: (config) => count(config.shapes) },
            { term: "time_share", numeric: true, cell: (config) => percent(config.share, 1) },
            { heading: "Its costliest shape", cell: (config) => config.costliest },
          ]}
        />
      )}
      <FieldGroup
        specs={fields}
        state={{ ...state, workload_target: target ?? "" }}
        error={error}
        width="wide"
      />
      {target && <Files source={source} target={target} />}
    </Card>
  );
}

export const hasConfigs = (source: Source): boolean =>
  source.report.cover !== null || exportFamily(source) !== source.report.family;

// The way to the engine's MoE file, if its Triton kernel runs the experts. The file's name depends on the
// parallelism, so it is not offered until the model fits.
export function MoeFileButton({ source }: { source: Source }): VNode | null {
  const { steps } = source.report;
  const engine = steps.flatMap(({ ops }) => ops).find((op) => op.moe && op.family === "triton")?.moe
    ?.layer.engine;
  if (!engine || exportFamily(source) !== "triton" || steps.some((step) => !step.fits_memory)) return null;
  function show(): void {
    update({ workload_target: engine });
    jumpTo("workload_target");
  }
  return (
    <button type="button" class="button" onClick={show}>
      <Icon name="down" />
      MoE file for {ENGINE_NAMES[engine]}
    </button>
  );
}
