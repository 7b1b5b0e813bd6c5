// The short list, as the user's own tool takes it.
import type { Cover, Family, Settings } from "@rooftile/wasm";
import type { VNode } from "preact";
import { Card } from "../../components/Card.tsx";
import { Code, CommandLine } from "../../components/Code.tsx";
import { type Choice, type FieldSpec, faultOf } from "../../components/Field.tsx";
import { FieldGroup } from "../../components/FieldGroup.tsx";
import { EXPORT_NAMES, FAMILY_NAMES } from "../../components/fields.ts";
import { Note, SmallPrint } from "../../components/Note.tsx";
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
const NAMES: FieldSpec = { key: "names", ...EXPORT_NAMES };
const FASTEST: FieldSpec = {
  key: "export_fastest",
  label: "The fastest, however alike",
  input: "switch",
  hint: "Otherwise they differ in what could go wrong, so that timing them finds the best.",
};
const TOKENS: FieldSpec = {
  key: "tokens",
  label: "Cover token counts",
  placeholder: "1..4096",
  hint: "Export the fewest configs that serve all these values of m. A range doubles.",
};
const LOSS: FieldSpec = {
  key: "max_loss",
  label: "Allowed loss",
  hint: "How much longer than the best a config may take: 5% unless you say, and none for vLLM.",
};

function CoverTable({ cover }: { cover: Cover }): VNode {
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

interface Props {
  state: State;
  settings: Settings;
  family: Family;
  dtype: string;
  stale: boolean;
}

export function Export({ state, settings, family, dtype, stale }: Props): VNode {
  const target = state.target || (USUAL_TARGETS[family] ?? "csv");
  const covering = state.tokens.trim() !== "";
  const top: FieldSpec = {
    key: "export_top",
    label: "How many",
    input: "numeric",
    placeholder: state.top || "10",
  };
  const fields = [
    TARGET,
    ...(covering ? [] : [top]),
    ...(target === "triton" ? [NAMES] : []),
    TOKENS,
    ...(covering ? [LOSS] : []),
    ...(!covering && target.startsWith("triton") ? [FASTEST] : []),
  ];
  const shown = (spec: FieldSpec): string => (fields.includes(spec) ? state[spec.key] : "");

  const answer = useAnswer(slowLane, {
    ...settings,
    command: "export",
    target,
    top: shown(top) || settings.top,
    portfolio: shown(FASTEST) ? false : settings.portfolio,
    names: shown(NAMES),
    tokens: state.tokens,
    max_loss: shown(LOSS),
  });
  const report = answer.good?.report;
  // The ranking has passed, so an error about any of its fields is a clash with the target.
  const renamed = answer.error?.field === "top" ? { ...answer.error, field: top.key } : answer.error;
  const error = renamed && !faultOf(renamed, fields) ? { ...renamed, field: TARGET.key } : renamed;

  return (
    <Card title="Export" aside="Only configs that launch, and the same bytes every time.">
      <FieldGroup specs={fields} state={{ ...state, target }} error={error} width="wide" />
      {report && (
        <div class={error ? "stack stale" : "stack"} aria-busy={answer.busy}>
          {/* A target implies a family and a type, where the form leaves them at their defaults. */}
          {!answer.busy && !error && (report.family !== family || report.problem.dtype !== dtype) && (
            <Note tone="warn">
              This target takes {FAMILY_NAMES[report.family]} configs in {report.problem.dtype}, so these are
              not the table's.{" "}
              <button
                type="button"
                class="plain link"
                onClick={() =>
                  update({
                    family: report.family === "triton" ? "" : report.family,
                    dtype: report.problem.dtype,
                  })
                }
              >
                Rank these instead
              </button>
            </Note>
          )}
          {report.cover && <CoverTable cover={report.cover} />}
          {report.files.map(({ name, text }) => (
            <Code key={name} name={name} text={text} file stale={stale || !!error || answer.busy} />
          ))}
          <SmallPrint texts={report.notes} />
          <CommandLine text={report.command} stale={stale || !!error} />
        </div>
      )}
    </Card>
  );
}
