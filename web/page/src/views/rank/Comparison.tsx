// Two configs side by side.
import type { ScoredConfig } from "@rooftile/wasm";
import type { VNode } from "preact";
import { percent, timeScale } from "../../components/format.ts";
import { Term } from "../../components/Term.tsx";
import { Breakdown } from "./Breakdown.tsx";
import { type Column, cellOf, columnsInUse, OUTCOMES, PARAMETERS, rankText } from "./columns.tsx";

export function Comparison({ rows }: { rows: readonly [ScoredConfig, ScoredConfig] }): VNode {
  const scale = timeScale(Math.min(...rows.map((row) => row.predicted_us)));
  const lines: Column[] = [
    ...PARAMETERS.map((column) => ({ ...column, cell: column.id === "tile" ? undefined : column.cell })),
    { id: "range", value: (row) => `${scale.number(row.low_us)}–${scale.text(row.high_us)}` },
    { id: "filled", value: (row) => percent(row.waves.filled_fraction) },
    ...OUTCOMES,
  ];
  return (
    <div class="comparison">
      <table class="differences" aria-label="Parameters, side by side">
        <thead>
          <tr class="caption">
            <th scope="col">Bold where they differ</th>
            {rows.map((row, column) => (
              <th key={column} scope="col">
                {rankText(row)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {columnsInUse(lines, rows).map((line) => (
            <tr key={line.id} class={line.value(rows[0]) === line.value(rows[1]) ? undefined : "differs"}>
              <th scope="row">
                <Term id={line.id} />
              </th>
              {rows.map((row, column) => (
                <td key={column}>{cellOf(line, row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <Breakdown rows={rows} names={rows.map(rankText)} />
    </div>
  );
}
