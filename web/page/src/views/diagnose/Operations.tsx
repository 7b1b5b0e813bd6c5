// The kernels that were matched to a model's operations, with the measured time beside the predicted one.
import type { DiagnosedKernel, DiagnosisReport, KernelOperation } from "@rooftile/wasm";
import type { VNode } from "preact";
import { Card } from "../../components/Card.tsx";
import { count, percent, time } from "../../components/format.ts";
import { Badge, SmallPrint } from "../../components/Note.tsx";
import { type Column, Table } from "../../components/Table.tsx";
import { update } from "../../state/store.ts";
import { DETAIL_ID } from "./KernelCard.tsx";
import { VerdictName } from "./verdicts.tsx";

const MOST_ROWS = 20;

interface Row {
  kernel: DiagnosedKernel;
  operation: KernelOperation;
  place: number;
}

const each = (us: number | null): string => (us === null ? "" : time(us));

function choose(place: number): void {
  update({ diagnose_chosen: `${place}` }, "diagnose_chosen");
  document.getElementById(DETAIL_ID)?.scrollIntoView();
}

function name({ kernel, operation, place }: Row): VNode {
  return (
    <>
      <button type="button" class="plain link" title={kernel.short_name} onClick={() => choose(place)}>
        {operation.name}
      </button>{" "}
      {operation.doubt && <Badge tone="warn">In doubt</Badge>}
    </>
  );
}

// The times stand by the name, where a phone shows them.
const COLUMNS: Column<Row>[] = [
  { heading: "Operation", namesRow: true, cell: name },
  { heading: "Measured", numeric: true, cell: ({ operation }) => each(operation.measured_us) },
  { heading: "Predicted", numeric: true, cell: ({ operation }) => each(operation.predicted_us) },
  {
    heading: "Of its roof",
    numeric: true,
    cell: ({ kernel: { compute, memory } }) => memory !== null && percent(Math.max(compute ?? 0, memory)),
  },
  { term: "verdict", cell: ({ kernel }) => <VerdictName verdict={kernel.verdict} /> },
  { heading: "Calls", numeric: true, cell: ({ kernel }) => count(kernel.calls) },
  { heading: "Shape", cell: ({ operation }) => operation.shape ?? <span class="muted">unknown</span> },
];

export function Operations({
  report,
  chosen,
}: {
  report: DiagnosisReport;
  chosen: DiagnosedKernel;
}): VNode | null {
  const rows = report.kernels
    .flatMap((kernel, place) =>
      kernel.operation && !kernel.operation.is_helper ? [{ kernel, operation: kernel.operation, place }] : [],
    )
    .toSorted((a, b) => (b.kernel.total_us ?? 0) - (a.kernel.total_us ?? 0))
    .slice(0, MOST_ROWS);
  if (rows.length === 0) return null;
  const doubts = rows.flatMap(({ operation: { name, doubt } }) =>
    doubt ? [`The match of ${name} is in doubt: ${doubt}.`] : [],
  );
  return (
    <Card title="The model's operations" aside="Times are of one launch">
      {report.match_notes.map((note) => (
        <p key={note}>{note}</p>
      ))}
      <Table label="Operations" columns={COLUMNS} rows={rows} isChosen={({ kernel }) => kernel === chosen} />
      <SmallPrint texts={[...new Set(doubts)]} />
    </Card>
  );
}
