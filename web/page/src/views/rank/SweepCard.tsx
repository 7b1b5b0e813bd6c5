// What a GEMM's sweep and a layer's share: the legend, the field for where it ends, and its points as a table.
import type { CoreError, RankedConfig } from "@rooftile/wasm";
import type { ComponentChildren, VNode } from "preact";
import { useMemo } from "preact/hooks";
import { Card } from "../../components/Card.tsx";
import { Field, type FieldSpec, faultOf } from "../../components/Field.tsx";
import { Fold } from "../../components/Fold.tsx";
import { count, time } from "../../components/format.ts";
import { Note } from "../../components/Note.tsx";
import { Swatch } from "../../components/Swatch.tsx";
import type { Sweep } from "../../components/sweeps.ts";
import { type Column, Table } from "../../components/Table.tsx";
import type { State } from "../../state/state.ts";

export const SWEEP_HEIGHT = 250;

export const timeOrFails = (us: number | null): string => (us === null ? "fails" : time(us));

interface SweptPoint {
  best_us: number;
  best_text: string;
  chosen_us: number | null;
}

export interface SweepKind<Point> {
  title: string;
  size: Sweep<Point>["size"];
  limit: Pick<FieldSpec, "key" | "label">;
  bestLabel: string;
  otherMark: ComponentChildren; // The legend's last entry.
  columns(tiled: boolean): (Column<Point> | false)[]; // Those between the times and the best config.
}

interface Props<Point> {
  kind: SweepKind<Point>;
  points: readonly Point[] | undefined;
  row: RankedConfig | undefined; // None for a library, whose tile is not known.
  state: State;
  error: CoreError | undefined;
  children: ComponentChildren; // The charts.
}

function columnsOf<Point extends SweptPoint>(
  kind: SweepKind<Point>,
  tiled: boolean,
): (Column<Point> | false)[] {
  return [
    { heading: kind.size.label, numeric: true, cell: (point) => count(kind.size.of(point)) },
    { heading: tiled ? "Best" : "Time", numeric: true, cell: (point) => time(point.best_us) },
    tiled && { heading: "Chosen", numeric: true, cell: (point) => timeOrFails(point.chosen_us) },
    ...kind.columns(tiled),
    tiled && { heading: "Best config", cell: (point) => point.best_text },
  ];
}

export function SweepCard<Point extends SweptPoint>(props: Props<Point>): VNode {
  const { kind, points, row, state, error, children } = props;
  const tiled = row !== undefined;
  // The page's largest part, and a keystroke does not change it until the sweep is in.
  const table = useMemo(
    () => points && <Table label="Points of the sweep" rows={points} columns={columnsOf(kind, tiled)} />,
    [kind, points, tiled],
  );
  const last = points?.at(-1);
  const limit: FieldSpec = { ...kind.limit, input: "numeric", placeholder: last && `${kind.size.of(last)}` };
  const legend = row && (
    <p class="row legend">
      <span>
        <Swatch colour="accent" shape="stroke" />#{count(row.rank)} throughout
      </span>
      <span>
        <Swatch colour="ink" shape="stroke dashed" />
        {kind.bestLabel}
      </span>
      {kind.otherMark}
    </p>
  );
  return (
    <Card
      title={kind.title}
      aside={legend}
      tools={
        <div class="inline-field">
          <Field spec={limit} state={state} error={error} />
        </div>
      }
    >
      {error && !faultOf(error, [limit]) && <Note tone="bad">{error.message}</Note>}
      <div class={error ? "sweep stale" : "sweep"}>
        {!points && !error && <p class="muted">Ranking at each size…</p>}
        {children}
        {table && <Fold title="As a table">{table}</Fold>}
      </div>
    </Card>
  );
}
