// The few configs that cover the workload, and their export.
import type { Family } from "@rooftile/wasm";
import type { VNode } from "preact";
import { Card } from "../../components/Card.tsx";
import { Code, CommandLine } from "../../components/Code.tsx";
import type { Choice, FieldSpec } from "../../components/Field.tsx";
import { FieldGroup } from "../../components/FieldGroup.tsx";
import { Fold } from "../../components/Fold.tsx";
import { EXPORT_NAMES } from "../../components/fields.ts";
import { count, percent, plural } from "../../components/format.ts";
import { SmallPrint } from "../../components/Note.tsx";
import { Table } from "../../components/Table.tsx";
import type { State } from "../../state/state.ts";
import type { Source } from "./source.ts";
import { PartStatus, usePart } from "./usePart.tsx";

const CUTLASS: Choice[] = [["cutlass", "CUTLASS: types and profiler"]];
const TARGETS: Partial<Record<Family, Choice[]>> = {
  triton: [
    ["triton", "Triton: configs to autotune"],
    ["triton-bench", "Triton: scripts that time them"],
    ["vllm", "vLLM: a file for each fp8 layer"],
  ],
  cutlass2: CUTLASS,
  cutlass3: CUTLASS,
  ck: [["ck", "CK: TileEngine config"]],
};

export const TOP: FieldSpec = {
  key: "workload_top",
  label: "How many",
  input: [
    ["", "The fewest within 5%"],
    ...[1, 2, 3, 4, 6, 8, 12, 16, 32].map((most): Choice => [String(most), `Up to ${most}`]),
  ],
};
const NAMES: FieldSpec = { key: "workload_names", ...EXPORT_NAMES };

function Files({ state, source, target }: { state: State; source: Source; target: string }): VNode {
  const part = usePart(source, {
    command: "workload_export",
    target,
    names: target === "triton" ? state.workload_names : "",
  });
  const { job, report } = part;
  const stale = source.stale || job.busy;
  const files = report?.files.map(({ name, text }) => (
    <Code key={name} name={name} text={text} file stale={stale} />
  ));
  return (
    <>
      <PartStatus part={part} doing="Choosing configs" />
      {report && !job.error && !job.cancelled && (
        <div class="stack" aria-busy={stale}>
          {report.files.length > 2 ? <Fold title={plural(report.files.length, "file")}>{files}</Fold> : files}
          <SmallPrint texts={report.notes.filter((note) => note !== source.report.cover?.answer)} />
          <Code name="The same export on the command line" text={report.command} stale={stale} />
        </div>
      )}
    </>
  );
}

export function Configs({ state, source }: { state: State; source: Source }): VNode {
  const { cover, family, command } = source.report;
  const targets = TARGETS[family] ?? [];
  const target = (targets.find(([id]) => id === state.workload_target) ?? targets[0])?.[0];
  const fields = [
    TOP,
    ...(targets.length > 1 ? [{ key: "workload_target", label: "Export for", input: targets } as const] : []),
    ...(target === "triton" ? [NAMES] : []),
  ];
  return (
    <>
      {cover && (
        <Card title="Configs that cover it" aside={cover.answer}>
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
          <FieldGroup specs={fields} state={{ ...state, workload_target: target ?? "" }} width="wide" />
          {target && <Files state={state} source={source} target={target} />}
        </Card>
      )}
      <CommandLine text={command} stale={source.stale} />
    </>
  );
}
