// Where a config's time goes: the resources, which overlap, and then the terms that add up.
import type { Estimate, MoeParts, Breakdown as Terms } from "@rooftile/wasm";
import type { VNode } from "preact";
import { type TimeScale, timeScale } from "../../components/format.ts";
import { type Colour, colourOf } from "../../components/Swatch.tsx";
import { Term } from "../../components/Term.tsx";
import type { TermId } from "../../components/terms.ts";

// A config, or one GEMM of an MoE layer.
type Row = Pick<Estimate, "predicted_us" | "limiter" | "breakdown">;
type Line = readonly [term: TermId, field: keyof Terms, colour: Colour];

const RESOURCES: readonly Line[] = [
  ["matrix", "matrix_us", "matrix"],
  ["shared_memory", "shared_memory_us", "shared_memory"],
  ["l2", "l2_us", "l2"],
  ["dram", "dram_us", "dram"],
  ["latency", "latency_us", "latency"],
  ["spills", "spills_us", "spills"],
];

const PARTS: readonly Line[] = [
  ["main_loop", "main_loop_us", "neutral"],
  ["epilogue", "epilogue_us", "neutral"],
  ["waves", "wave_loss_us", "waves"],
  ["launch", "launch_us", "launch"],
  ["correction", "correction_us", "neutral"],
];

// The report counts quantising within the prologue and epilogue.
const QUANTISING: Line = ["quantise", "quantise_us", "neutral"];

// Where each part starts, as they are laid end to end. The last entry is where they end.
function starts({ breakdown }: Row): number[] {
  const edges = [0];
  for (const [, field] of PARTS) edges.push((edges.at(-1) ?? 0) + breakdown[field]);
  return edges;
}

interface BarProps {
  fromUs: number;
  lengthUs: number;
  fullUs: number;
  colour: Colour;
  scale: TimeScale;
  strong?: boolean;
}

function Bar({ fromUs, lengthUs, fullUs, colour, scale, strong }: BarProps): VNode {
  const style = {
    "--colour": colourOf(colour),
    marginLeft: `${(100 * Math.min(fromUs, fromUs + lengthUs)) / fullUs}%`,
    width: `${(100 * Math.abs(lengthUs)) / fullUs}%`,
  };
  return (
    <td>
      <div class="measure">
        <div class="track">
          {lengthUs !== 0 && <div class={lengthUs < 0 ? "bar negative" : "bar"} style={style} />}
        </div>
        {strong ? <strong>{scale.number(lengthUs)}</strong> : <span>{scale.number(lengthUs)}</span>}
      </div>
    </td>
  );
}

// A layer's kernels, laid end to end.
export function KernelTimes({ row }: { row: Row & MoeParts }): VNode {
  const scale = timeScale(row.predicted_us);
  const kernels = [
    ["up_gemm", row.up?.predicted_us ?? 0, row.up?.limiter],
    ["down_gemm", row.down?.predicted_us ?? 0, row.down?.limiter],
    ["moe_helpers", row.other_us, undefined],
  ] as const;
  return (
    <table class="breakdown" aria-label="The layer's kernels">
      <tbody>
        <tr class="caption">
          <th scope="rowgroup">These add up</th>
          <td class="number">{scale.unit}</td>
        </tr>
        {kernels.map(([term, us, limiter], line) => (
          <tr key={term}>
            <th scope="row">
              <Term id={term} />
            </th>
            <Bar
              fromUs={kernels.slice(0, line).reduce((sum, [, before]) => sum + before, 0)}
              lengthUs={us}
              fullUs={row.predicted_us}
              colour={limiter ?? "neutral"}
              scale={scale}
            />
          </tr>
        ))}
      </tbody>
    </table>
  );
}

// With two rows, they stand side by side on one scale, each under its name.
export function Breakdown({ rows, names }: { rows: readonly Row[]; names?: readonly string[] }): VNode {
  const fullUs = Math.max(
    ...rows.flatMap((row) => [...starts(row), ...RESOURCES.map(([, field]) => row.breakdown[field])]),
  );
  const common = { fullUs, scale: timeScale(Math.min(...rows.map((row) => row.predicted_us))) };

  const group = (title: string, lines: readonly Line[], from: (row: Row, line: number) => number): VNode => (
    <tbody>
      <tr class="caption">
        <th scope="rowgroup">{title}</th>
        {rows.map((_, column) => (
          <td key={column} class="number">
            {names && `${names[column]}, `}
            {common.scale.unit}
          </td>
        ))}
      </tr>
      {lines.map(([term, field, colour], line) => (
        <tr key={term}>
          <th scope="row">
            <Term id={term} />
          </th>
          {rows.map((row, column) => (
            <Bar
              key={column}
              {...common}
              fromUs={from(row, line)}
              lengthUs={row.breakdown[field]}
              colour={colour}
              strong={row.limiter === term}
            />
          ))}
        </tr>
      ))}
    </tbody>
  );

  return (
    <table class="breakdown" aria-label="Breakdown">
      {group("These overlap", RESOURCES, () => 0)}
      {group("These add up", PARTS, (row, line) => starts(row)[line] ?? 0)}
      {rows.some((row) => row.breakdown.quantise_us > 0) &&
        group("Within the prologue", [QUANTISING], (row) => row.breakdown.main_loop_us)}
      <tfoot>
        <tr>
          <th scope="row">
            <Term id="predicted">Predicted time</Term>
          </th>
          {rows.map((row, column) => (
            <Bar key={column} {...common} fromUs={0} lengthUs={row.predicted_us} colour="accent" strong />
          ))}
        </tr>
      </tfoot>
    </table>
  );
}
