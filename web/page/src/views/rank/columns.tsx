// What can be said of a config in one cell: the table's columns, and the rows of a comparison.
import type { Config, MoeScoredConfig, ScoredConfig, Verdict } from "@rooftile/wasm";
import type { ComponentChildren, VNode } from "preact";
import { count, kibibytes, percent } from "../../components/format.ts";
import { Badge, type Tone } from "../../components/Note.tsx";
import { LimiterName } from "../../components/Swatch.tsx";
import { Term } from "../../components/Term.tsx";
import { TERMS, type TermId } from "../../components/terms.ts";

type Row = ScoredConfig | MoeScoredConfig;

export interface Column {
  id: TermId;
  label?: string; // If shorter than the term's name.
  numeric?: boolean;
  value(row: Row): string | number;
  cell?(row: Row): ComponentChildren;
  // The column is left out while every row has this value.
  usual?: string | number;
}

export const tileText = (config: Config): string => `${config.block_m}x${config.block_n}x${config.block_k}`;

export const rankText = ({ rank }: Pick<ScoredConfig, "rank">): string =>
  rank === null ? "Yours" : `#${count(rank)}`;

const VERDICT_TONES: Record<Verdict, Tone> = { fits: "good", borderline: "warn", fails: "bad" };

export function VerdictBadge({ verdict }: { verdict: Verdict }): VNode {
  return <Badge tone={VERDICT_TONES[verdict]}>{verdict}</Badge>;
}

function Tile({ row }: { row: ScoredConfig }): VNode {
  return (
    <>
      <strong>{tileText(row)}</strong>
      {row.is_heuristic_pick && (
        <span class="small heuristic-pick">
          <Term id="heuristic_pick" />
        </span>
      )}
    </>
  );
}

export const PARAMETERS: readonly Column[] = [
  { id: "tile", value: tileText, cell: (row) => <Tile row={row} /> },
  { id: "stages", numeric: true, value: (row) => row.stages },
  { id: "warps", numeric: true, value: (row) => row.warps },
  { id: "cluster", numeric: true, value: (row) => `${row.cluster_m}x${row.cluster_n}`, usual: "1x1" },
  { id: "split_k", numeric: true, value: (row) => row.split_k, usual: 1 },
  { id: "group_m", label: "Order", numeric: true, value: (row) => row.group_m },
  {
    id: "schedule",
    value: (row) => row.schedule,
    cell: (row) => <span class="schedule">{row.schedule.replaceAll("_", " ")}</span>,
    usual: "",
  },
  { id: "instruction", value: (row) => row.instruction, usual: "" },
];

export const OUTCOMES: readonly Column[] = [
  {
    id: "limiter",
    value: (row) => TERMS[row.limiter][0],
    cell: (row) => <LimiterName limiter={row.limiter} />,
  },
  {
    id: "padded_rows",
    label: "Padded",
    numeric: true,
    value: (row) => ("padding" in row ? percent(1 - row.padding.useful_fraction) : ""),
    usual: "",
  },
  { id: "wave", numeric: true, value: (row) => row.waves.count, cell: (row) => count(row.waves.count) },
  {
    id: "shared_bytes",
    label: "Shared",
    numeric: true,
    value: (row) => row.shared_bytes,
    cell: (row) => kibibytes(row.shared_bytes),
  },
  { id: "spill_risk", value: (row) => row.spill_risk, usual: "low" },
  { id: "fit", value: (row) => row.fit, cell: (row) => <VerdictBadge verdict={row.fit} /> },
];

// Those in which some row is not as usual.
export function columnsInUse(columns: readonly Column[], rows: readonly ScoredConfig[]): Column[] {
  return columns.filter((column) => rows.some((row) => column.value(row) !== column.usual));
}

export const cellOf = (column: Column, row: ScoredConfig): ComponentChildren =>
  (column.cell ?? column.value)(row);

// Names a config in a link, so that it stays chosen while its rank changes.
export const keyOf = (row: ScoredConfig): string => PARAMETERS.map((column) => column.value(row)).join(",");
