// A table of figures, from a list of its columns. On a phone it scrolls sideways by itself.
import type { ComponentChildren, VNode } from "preact";
import { classes } from "./classes.ts";
import { Icon } from "./Icon.tsx";
import { Scroller } from "./Scroller.tsx";
import { Term } from "./Term.tsx";
import type { TermId } from "./terms.ts";
import { TERMS } from "./terms.ts";

export interface Column<Row> {
  heading?: ComponentChildren;
  term?: TermId; // It explains the heading, and is the heading if there is no other.
  cell(row: Row, index: number): ComponentChildren;
  numeric?: boolean;
  namesRow?: boolean;
  class?: string; // Of its cells.
}

interface Props<Row> {
  label: string;
  class?: string;
  columns: readonly (Column<NoInfer<Row>> | false)[];
  rows: readonly Row[];
  total?: Row;
  isChosen?(row: Row): boolean;
}

export function Table<Row>({ label, rows, total, isChosen, ...props }: Props<Row>): VNode {
  const columns = props.columns.filter((column) => column !== false);
  const line = (row: Row, index: number): VNode => (
    <tr key={index} class={classes(isChosen?.(row) && "chosen")}>
      {columns.map((column, place) => {
        const Cell = column.namesRow ? "th" : "td";
        return (
          <Cell
            key={place}
            scope={column.namesRow ? "row" : undefined}
            class={classes(column.numeric && "number", column.class)}
          >
            {column.cell(row, index)}
          </Cell>
        );
      })}
    </tr>
  );
  return (
    <Scroller label={label}>
      <table class={classes("grid", props.class)} aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ heading, term, numeric }, place) =>
              heading || term ? (
                <th key={place} scope="col" class={classes(numeric && "number")}>
                  {term ? <Term id={term}>{heading}</Term> : heading}
                </th>
              ) : (
                <td key={place} />
              ),
            )}
          </tr>
        </thead>
        <tbody>{rows.map(line)}</tbody>
        {total && <tfoot>{line(total, rows.length)}</tfoot>}
      </table>
    </Scroller>
  );
}

interface SorterProps {
  term: TermId;
  label?: string; // If shorter than the term's name.
  numeric?: boolean;
  order: "ascending" | "descending" | undefined; // Absent unless the table is sorted by this column.
  onSort(): void;
}

export function SortingHeading({ term, label, numeric, order, onSort }: SorterProps): VNode {
  return (
    <th scope="col" class={classes(numeric && "number")} aria-sort={order}>
      <button type="button" class="plain sorter" data-term={term} onClick={onSort}>
        {label ?? TERMS[term][0]}
        {order && <Icon name={order === "ascending" ? "up" : "down"} />}
      </button>
    </th>
  );
}
