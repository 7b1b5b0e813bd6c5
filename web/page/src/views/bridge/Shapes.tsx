import type { BridgeReport, BridgeShape } from "@rooftile/wasm";
import type { VNode } from "preact";
import { Card } from "../../components/Card.tsx";
import { brief, count } from "../../components/format.ts";
import { Badge } from "../../components/Note.tsx";
import { Table } from "../../components/Table.tsx";
import { TERMS } from "../../components/terms.ts";
import { classOf } from "./classes.ts";

interface CellProps {
  shape: BridgeShape;
  stage: BridgeReport["stage"];
}

function Outcome({ shape, stage }: CellProps): VNode {
  const { term, tone } = classOf(stage, shape);
  return (
    <>
      <Badge tone={tone}>{TERMS[term][0]}</Badge>{" "}
      {shape.disagrees && <Badge tone="warn">Not as predicted</Badge>}
    </>
  );
}

function Reason({ shape, stage }: CellProps): VNode {
  const hasGap = stage === "export" || (shape.outcome === "never_ran" && !shape.disagrees);
  return (
    <>
      {shape.reason} {hasGap && <strong>{shape.remedy}</strong>}
      {!shape.reason && <span class="muted kernel">{shape.working_kernel}</span>}
    </>
  );
}

export function Shapes({ report }: { report: BridgeReport }): VNode {
  const { shapes, rows, stage } = report;
  const ran = stage === "report";
  const some =
    shapes.length < rows
      ? ` These are ${count(shapes.length)} of ${count(rows)}; the ${report.folder ? "download" : "file"} has all.`
      : "";
  return (
    <Card title="Shapes" aside={`Those that need attention come first.${some}`}>
      <Table
        class="stacks"
        label="Each shape's coverage"
        rows={shapes}
        columns={[
          { heading: "Row", numeric: true, cell: ({ row }) => count(row) },
          { heading: "Shape, in BLAS order", namesRow: true, cell: ({ shape_name }) => shape_name },
          {
            heading: ran ? "Outcome" : "Prediction",
            cell: (shape) => <Outcome shape={shape} stage={stage} />,
          },
          ran && {
            heading: "Fastest",
            numeric: true,
            cell: ({ best_tflops }) => best_tflops !== null && `${brief(best_tflops)} TFLOP/s`,
          },
          {
            heading: ran ? "Reason, or the fastest kernel" : "Why, and what would close the gap",
            class: "wraps",
            cell: (shape) => <Reason shape={shape} stage={stage} />,
          },
        ]}
      />
    </Card>
  );
}
