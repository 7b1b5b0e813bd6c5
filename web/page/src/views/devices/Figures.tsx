// Everything in the profile: each figure with its origin, and each measurement with its context.
import type { Figure, Measurement, ProfileReport } from "@rooftile/wasm";
import type { VNode } from "preact";
import { Card } from "../../components/Card.tsx";
import { CommandLine } from "../../components/Code.tsx";
import { Fold } from "../../components/Fold.tsx";
import { binarySize, count, percent } from "../../components/format.ts";
import type { Column } from "../../components/Table.tsx";
import { Table } from "../../components/Table.tsx";
import { capitalised, experiment, figureLabel, figureText, resultText, STATUSES } from "./figures.ts";

const ORIGIN_CLASSES = { datasheet: "badge", measured: "badge good", estimated: "badge warn" };

function figureColumns({
  kind,
  model_figures,
}: ProfileReport): (Column<{ id: string; figure: Figure }> | false)[] {
  return [
    { heading: "Figure", namesRow: true, cell: ({ id }) => figureLabel(id, kind === "cpu") },
    {
      heading: "Value",
      numeric: true,
      cell: ({ id, figure }) => ("value" in figure ? <strong>{figureText(id, figure.value)}</strong> : "–"),
    },
    Object.keys(model_figures).length > 0 && {
      term: "model_figure",
      numeric: true,
      cell: ({ id }) =>
        model_figures[id] !== undefined && (
          <>
            <span class="small if-stacked">in the model </span>
            {figureText(id, model_figures[id])}
          </>
        ),
    },
    {
      term: "origin",
      cell: ({ figure }) =>
        "value" in figure ? (
          <span class={ORIGIN_CLASSES[figure.origin]}>{figure.origin}</span>
        ) : (
          <span class="badge absent">{figure.absent}</span>
        ),
    },
    {
      heading: "Source, or why there is none",
      class: "small wraps source widest",
      cell: ({ figure }) => ("value" in figure ? figure.source : figure.reason),
    },
  ];
}

const MEASUREMENT_COLUMNS: Column<Measurement>[] = [
  { heading: "Experiment", namesRow: true, cell: (row) => capitalised(experiment(row)) },
  {
    term: "working_set",
    numeric: true,
    cell: (row) => !!row.working_set_bytes && binarySize(row.working_set_bytes),
  },
  {
    heading: "Result",
    numeric: true,
    cell: (row) => (row.status === "ok" ? resultText(row) : `${STATUSES[row.status]} ${resultText(row)}`),
  },
  { term: "spread", numeric: true, cell: ({ spread }) => spread !== undefined && percent(spread, 1) },
  { heading: "Samples", numeric: true, cell: ({ samples }) => samples !== undefined && count(samples) },
  {
    heading: "Instruction and fastest launch",
    class: "small",
    cell: (row) => [row.instruction, row.launch_shape].filter(Boolean).join(", "),
  },
];

export function Figures({ report }: { report: ProfileReport }): VNode {
  const { device, measurements } = report.profile;
  // Most figures mean nothing for a CPU.
  const figures = Object.entries(device.figures).flatMap(([id, figure]) =>
    figure && (report.kind === "gpu" || "value" in figure) ? { id, figure } : [],
  );
  return (
    <Card title="Figures" aside="What is published or reported about it, and by whom">
      {figures.length > 0 && (
        <Table
          class="stacks"
          label="Figures and their sources"
          columns={figureColumns(report)}
          rows={figures}
        />
      )}
      <CommandLine text={report.command} />
      {measurements.length > 0 && (
        <Fold title={`Every measurement (${count(measurements.length)})`}>
          <Table label="Every measurement" columns={MEASUREMENT_COLUMNS} rows={measurements} />
        </Fold>
      )}
    </Card>
  );
}
