// What to tune first, from a file's measured times.
import type { VNode } from "preact";
import { Card } from "../../components/Card.tsx";
import { Field } from "../../components/Field.tsx";
import { count, time } from "../../components/format.ts";
import { Table } from "../../components/Table.tsx";
import type { State } from "../../state/state.ts";
import { SAME_DEVICE } from "./fields.ts";
import { MeasuredTile, ShapeLink } from "./ShapeLink.tsx";
import { type Source, typeText } from "./source.ts";

const SHOWN = 8;

export function Worklist({ state, source }: { state: State; source: Source }): VNode {
  const { tuning, worklist } = source.report;
  const compared = tuning.basis === "saving";
  const tasks = worklist.slice(0, SHOWN);
  const hasTiles = tasks.some((task) => task.measured_tile);
  return (
    <Card title="Tune first">
      <p>{tuning.answer}</p>
      {(!compared || state[SAME_DEVICE.key] !== "") && <Field spec={SAME_DEVICE} state={state} />}
      {tasks.length > 0 && (
        <Table
          label="Shapes to tune, in order"
          rows={tasks}
          columns={[
            {
              term: "gemm_shape",
              namesRow: true,
              cell: (task) => <ShapeLink shape={task} source={source} />,
            },
            {
              ...(compared ? { term: "could_save" } : { heading: "All calls" }),
              numeric: true,
              cell: (task) => <strong>{time(task.saving_us ?? task.measured_total_us)}</strong>,
            },
            { term: "gemm_calls", numeric: true, cell: (task) => count(task.calls) },
            { term: "measured_time", numeric: true, cell: (task) => time(task.measured_us) },
            compared && {
              term: "predicted",
              heading: "Predicted",
              numeric: true,
              cell: (task) => task.predicted_us !== null && time(task.predicted_us),
            },
            compared && {
              term: "range",
              heading: "Against its range",
              cell: (task) =>
                task.beyond_range ? "Beyond it" : <span class="muted">Within it: may be model error</span>,
            },
            { heading: "Type", cell: typeText },
            hasTiles && { term: "tile", heading: "Tile now", cell: (task) => <MeasuredTile shape={task} /> },
          ]}
        />
      )}
    </Card>
  );
}
