import type { RankedConfig } from "@rooftile/wasm";
import type { VNode } from "preact";
import { Asterisk } from "../../components/Evidence.tsx";
import { count, timeScale } from "../../components/format.ts";
import { Scroller } from "../../components/Scroller.tsx";
import { colourOf } from "../../components/Swatch.tsx";
import { SortingHeading } from "../../components/Table.tsx";
import { Term } from "../../components/Term.tsx";
import { update } from "../../state/store.ts";
import { type Column, cellOf, columnsInUse, keyOf, OUTCOMES, PARAMETERS } from "./columns.tsx";

const RANK: Column = { id: "rank", label: "#", numeric: true, value: (row) => row.rank ?? 0 };

// With numeric collation, tile 64x64 comes before 128x64.
const { compare } = new Intl.Collator("en", { numeric: true });

function timeColumns(rows: readonly RankedConfig[]): Column[] {
  const scale = timeScale(Math.min(...rows.map((row) => row.predicted_us)));
  const low = Math.min(...rows.map((row) => row.low_us));
  const span = Math.max(...rows.map((row) => row.high_us)) - low;
  const at = (us: number): string => `${(100 * (us - low)) / span}%`;
  return [
    {
      id: "predicted",
      numeric: true,
      value: (row) => row.predicted_us,
      cell: (row) => <strong>{scale.text(row.predicted_us)}</strong>,
    },
    {
      id: "range",
      numeric: true,
      value: (row) => row.high_us,
      cell: (row) => (
        <span class="range muted">
          <span
            class="whisker"
            style={{
              "--colour": colourOf(row.limiter),
              "--low": at(row.low_us),
              "--high": at(row.high_us),
              "--middle": at(row.predicted_us),
            }}
          />
          {scale.number(row.low_us)}–{scale.number(row.high_us)}
          <Asterisk evidence={row.rests_on} />
        </span>
      ),
    },
  ];
}

interface Props {
  rows: readonly RankedConfig[];
  chosen: RankedConfig;
  compared: RankedConfig | undefined;
  sort: string; // A column's id, after "-" if falling.
}

export function RankTable({ rows, chosen, compared, sort }: Props): VNode {
  // The time stands next to the tile, so that a phone shows both without scrolling.
  const columns = columnsInUse(
    [RANK, ...PARAMETERS.slice(0, 1), ...timeColumns(rows), ...PARAMETERS.slice(1), ...OUTCOMES],
    rows,
  );
  const falling = sort.startsWith("-");
  const sortedBy = columns.find(({ id }) => id === sort.replace("-", "")) ?? RANK;
  const sorted = rows.toSorted((a, b) => {
    const [first, second] = [sortedBy.value(falling ? b : a), sortedBy.value(falling ? a : b)];
    return typeof first === "number" ? first - Number(second) : compare(first, String(second));
  });
  const choose = (row: RankedConfig): void => update({ chosen: row === rows[0] ? "" : keyOf(row) }, "chosen");

  return (
    <Scroller label="Ranking">
      <table class="grid ranking" aria-label="Ranked configs">
        <thead>
          <tr>
            <th scope="col" class="pick">
              Show
            </th>
            <th scope="col" class="pick">
              <Term id="compare">Vs</Term>
            </th>
            {columns.map((column) => (
              <SortingHeading
                key={column.id}
                term={column.id}
                label={column.label}
                numeric={column.numeric}
                order={column === sortedBy ? (falling ? "descending" : "ascending") : undefined}
                onSort={() => update({ sort: column === sortedBy && !falling ? `-${column.id}` : column.id })}
              />
            ))}
          </tr>
        </thead>
        <tbody>
          {sorted.map((row) => (
            <tr
              key={keyOf(row)}
              class={row === chosen ? "chosen" : undefined}
              onClick={({ target }) => !(target as Element).closest(".versus") && choose(row)}
            >
              <td class="pick">
                <input
                  type="radio"
                  name="chosen"
                  aria-label={`Show #${row.rank}, ${row.text}`}
                  checked={row === chosen}
                  onChange={() => choose(row)}
                />
              </td>
              <td class="pick versus">
                <input
                  type="radio"
                  name="compared"
                  aria-label={`Compare with #${row.rank}`}
                  disabled={row === chosen}
                  checked={row === compared}
                  onChange={() => update({ compared: keyOf(row) }, "compared")}
                />
              </td>
              {columns.map((column) => (
                <td key={column.id} class={column.numeric ? "number" : undefined} data-column={column.id}>
                  {column === RANK ? count(row.rank) : cellOf(column, row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.some((row) => row.rests_on === "physics") && (
        <p class="small">
          * <Term id="physics" />
        </p>
      )}
    </Scroller>
  );
}
