// One page of the shapes. The core sorts them, and keeps the rest.

import type { PlannedShape, ShapeKey, TimedShape } from "@rooftile/wasm";
import type { ComponentChildren, VNode } from "preact";
import { Asterisk } from "../../components/Evidence.tsx";
import { count, percent, speedup, time, timeScale } from "../../components/format.ts";
import { Scroller } from "../../components/Scroller.tsx";
import { LimiterName } from "../../components/Swatch.tsx";
import { SortingHeading } from "../../components/Table.tsx";
import { Term } from "../../components/Term.tsx";
import type { TermId } from "../../components/terms.ts";
import { update } from "../../state/store.ts";
import { MeasuredTile, ShapeLink } from "./ShapeLink.tsx";
import { rankShape, type Source, typeText } from "./source.ts";

interface Column<Row> {
  term: TermId;
  label?: string;
  sort?: ShapeKey; // Those that sort are numbers.
  cell(row: Row): ComponentChildren;
}

const loss = (fraction: number): ComponentChildren =>
  fraction < 0.005 ? <span class="muted">–</span> : percent(fraction);

function range({ predicted_us, low_us, high_us, rests_on }: TimedShape): VNode {
  const scale = timeScale(predicted_us);
  return (
    <span class="muted">
      {scale.number(low_us)}–{scale.number(high_us)}
      <Asterisk evidence={rests_on} />
    </span>
  );
}

// Those that even a shape with no time has a cell in. The first stand by the shape, for a phone's sake.
function givenColumns({ report }: Source, rows: readonly PlannedShape[]): Column<PlannedShape>[] {
  const { comparison, tuning } = report;
  const optional: (Column<PlannedShape> | false)[] = [
    rows.some((row) => row.step) && { term: "shape_step", cell: (row) => row.step },
    tuning.basis !== "predicted" && {
      term: "measured_time",
      sort: "measured",
      cell: (row) => row.measured_us !== null && time(row.measured_us),
    },
    tuning.basis === "saving" && {
      term: "could_save",
      sort: "saving",
      cell: (row) => (row.saving_us ? time(row.saving_us) : ""),
    },
    !!comparison && {
      term: "speedup",
      label: `On ${comparison.device.name}`,
      sort: "speedup",
      cell: ({ other }) =>
        other?.predicted_us ? (
          <>
            {time(other.predicted_us)} {other.speedup && <span class="muted">{speedup(other.speedup)}</span>}
          </>
        ) : (
          <span title={other?.reason}>no time</span>
        ),
    },
  ];
  return [
    {
      term: "time_share",
      sort: "time",
      cell: ({ share }) => share !== null && <strong>{percent(share, share < 0.001 ? 3 : 1)}</strong>,
    },
    {
      term: "predicted",
      sort: "call_time",
      cell: (row) => row.predicted_us !== null && time(row.predicted_us),
    },
    { term: "range", cell: (row) => row.reason === null && range(row) },
    { term: "gemm_type", cell: typeText },
    { term: "gemm_calls", sort: "calls", cell: (row) => count(row.calls) },
    ...optional.filter((column) => !!column),
  ];
}

function timedColumns(source: Source, rows: readonly PlannedShape[]): Column<TimedShape>[] {
  const columns: (Column<TimedShape> | false)[] = [
    {
      term: "limiter",
      cell: (row) => <LimiterName limiter={row.limiter} />,
    },
    { term: "waves", sort: "waves", cell: (row) => loss(row.wave_loss) },
    { term: "padding_loss", sort: "padding", cell: (row) => loss(row.padding_loss) },
    rows.some((row) => row.nearby) && {
      term: "nearby",
      cell: ({ nearby, ...row }) =>
        nearby && (
          <>
            <button type="button" class="plain link" onClick={() => rankShape({ ...row, ...nearby }, source)}>
              {nearby.text}
            </button>{" "}
            <span class="muted">{time(nearby.predicted_us)}</span>
          </>
        ),
    },
    rows.some((row) => row.measured_tile) && {
      term: "tile",
      label: "Tile now",
      cell: (row) => <MeasuredTile shape={row} />,
    },
    rows.some((row) => row.family !== "library") && { term: "best_config", cell: (row) => row.config.text },
  ];
  return columns.filter((column) => !!column);
}

// `sort` is a key, after "+" if it rises.
export function ShapeTable({
  rows,
  sort,
  source,
}: {
  rows: readonly PlannedShape[];
  sort: string;
  source: Source;
}): VNode {
  const given = givenColumns(source, rows);
  const timed = timedColumns(source, rows);
  const rising = sort.startsWith("+");
  const sortedBy = sort.replace("+", "") || "time";
  const cells = <Row,>(columns: Column<Row>[], row: Row): VNode[] =>
    columns.map((column) => (
      <td key={column.term} class={column.sort && "number"} data-column={column.term}>
        {column.cell(row)}
      </td>
    ));

  return (
    <Scroller label="Table of shapes">
      <table class="grid shapes" aria-label="Shapes and their best configs">
        <thead>
          <tr>
            <th scope="col">
              <Term id="gemm_shape" />
            </th>

            {[...given, ...timed].map(({ term, label, sort: key }) =>
              key ? (
                <SortingHeading
                  key={term}
                  term={term}
                  label={label}
                  numeric
                  order={key === sortedBy ? (rising ? "ascending" : "descending") : undefined}
                  onSort={() => update({ workload_sort: key === sortedBy && !rising ? `+${key}` : key })}
                />
              ) : (
                <th key={term} scope="col">
                  <Term id={term}>{label}</Term>
                </th>
              ),
            )}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row.index}>
              <th scope="row">
                <ShapeLink shape={row} source={source} />
              </th>

              {cells(given, row)}
              {row.reason === null ? (
                cells(timed, row)
              ) : (
                <td colSpan={timed.length} class="wraps muted">
                  {row.reason}
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}
