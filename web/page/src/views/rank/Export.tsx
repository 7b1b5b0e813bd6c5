// The short list, as the user's own tool takes it.
import type { Cover, Family, RankReport, Settings } from "@rooftile/wasm";
import type { VNode } from "preact";
import { Card } from "../../components/Card.tsx";
import { CommandLine } from "../../components/Code.tsx";
import { ExportedFiles } from "../../components/ExportedFiles.tsx";
import { type Choice, type FieldSpec, faultOf } from "../../components/Field.tsx";
import { FieldGroup } from "../../components/FieldGroup.tsx";
import { EXPORT_NAMES, FAMILY_NAMES } from "../../components/fields.ts";
import { Note, SmallPrint } from "../../components/Note.tsx";
import { notesBeside } from "../../components/SplitKOffer.tsx";
import { Table } from "../../components/Table.tsx";
import { Term } from "../../components/Term.tsx";
import { slowLane } from "../../engine/lane.ts";
import { useAnswer } from "../../engine/useAnswer.ts";
import type { State } from "../../state/state.ts";
import { update } from "../../state/store.ts";

const TARGETS: readonly Choice[] = [
  ["triton", "Triton: configs to autotune"],
  ["triton-bench", "Triton: a script that times them"],
  ["vllm", "vLLM: block-fp8 JSON"],
  ["sglang", "SGLang: block-fp8 JSON"],
  ["cutlass", "CUTLASS: types and profiler"],
  ["ck", "CK: TileEngine config"],
  ["csv", "CSV"],
  ["json", "JSON"],
];

const USUAL_TARGETS: Partial<Record<Family, string>> = {
  triton: "triton",
  cutlass2: "cutlass",
  cutlass3: "cutlass",
  ck: "ck",
};

const TARGET: FieldSpec = { key: "target", label: "Target", input: TARGETS };
export const HOW_MANY: FieldSpec = { key: "top", id: "export_top", label: "How many", input: "numeric" };
export const NAMES: FieldSpec = { key: "names", ...EXPORT_NAMES };
const TOKENS: FieldSpec = {
  key: "tokens",
  label: "Cover token counts",
  placeholder: "1..4096",
  hint: "Export the fewest configs that serve all these values of m. A range doubles.",
};
export const LOSS: FieldSpec = {
  key: "max_loss",
  label: "Allowed loss",
  hint: "How much slower than the best a config may be. The default is 5%, or 0 for an engine's file or a set number of configs.",
};

export function CoverTable({ cover }: { cover: Cover }): VNode {
  return (
    <>
      <p>
        <Term id="cover" />: <strong>{cover.answer}</strong>
      </p>
      <Table
        label="Which config serves where"
        rows={cover.configs}
        columns={[
          { heading: "Config", class: "wraps", cell: (config) => config.text },
          { heading: "Serves", class: "wraps", cell: (config) => config.serves },
        ]}
      />
    </>
  );
}

function PruneHint(): VNode {
  return (
    <p class="small">
      If your kernel's shapes vary, keep its own list and let <code>rooftile.triton.prune</code> shorten it
      for each shape.{" "}
      <a href="docs/autotuners.html" target="_blank" rel="noreferrer">
        Pruning an autotuner
      </a>
    </p>
  );
}

interface Props {
  state: State;
  settings: Settings;
  ranking: RankReport;
  stale: boolean;
}

// A family's own targets take the kernel's names, so that they hold the table's configs.
export const takesNames = ({ family }: State): boolean => family === "" || family === "triton";

export function Export({ state, settings, ranking, stale }: Props): VNode {
  const target = state.target || (USUAL_TARGETS[ranking.family] ?? "csv");
  const covering = state.tokens.trim() !== "";
  const isCover = covering || target === "vllm" || target === "sglang";
  const top = { ...HOW_MANY, placeholder: isCover ? "As many as it takes" : "10" };
  const fields = [TARGET, top, ...(takesNames(state) ? [NAMES] : []), TOKENS, ...(covering ? [LOSS] : [])];

  const answer = useAnswer(slowLane, {
    ...settings,
    command: "export",
    target,
    top: state.top,
    names: takesNames(state) ? state.names : "",
    tokens: state.tokens,
    max_loss: covering ? state.max_loss : "",
  });
  const report = answer.good?.report;
  // The ranking has passed, so an error about any of its fields is a clash with the target.
  const error =
    answer.error && !faultOf(answer.error, fields) ? { ...answer.error, field: TARGET.key } : answer.error;
  // A target implies a family and a type, where the form leaves them at their defaults.
  const isOtherList =
    !answer.busy &&
    !error &&
    (report?.family !== ranking.family || report.problem.dtype !== ranking.problem.dtype);

  return (
    <Card
      title="Export"
      aside={`${isCover ? "Only configs that launch" : "The table's configs"}, and the same bytes every time.`}
    >
      <FieldGroup specs={fields} state={{ ...state, target }} error={error} width="wide" />
      {!report && !error && <p class="muted">Choosing configs…</p>}
      {report && isOtherList && (
        <Note tone="warn">
          This target takes {FAMILY_NAMES[report.family]} configs in {report.problem.dtype}, which are not the
          table's.{" "}
          <button
            type="button"
            class="plain link"
            onClick={() =>
              update({
                family: report.family === "triton" && report.problem.scales !== "nvfp4" ? "" : report.family,
                // A quantisation's name says more than A's type does.
                dtype: state.dtype || report.problem.dtype,
              })
            }
          >
            Rank these instead
          </button>
        </Note>
      )}
      {report && !isOtherList && (
        <div class={error ? "stack stale" : "stack"} aria-busy={answer.busy}>
          {report.cover && <CoverTable cover={report.cover} />}
          <ExportedFiles files={report.files} target={target} stale={stale || !!error || answer.busy} />
          <SmallPrint texts={notesBeside(ranking.split_k_gain, report.notes)} />
          {target === "triton" && <PruneHint />}
          <CommandLine text={report.command} stale={stale || !!error} />
        </div>
      )}
    </Card>
  );
}
