// A layer's time over batch sizes, and what the best config at each gains over the engine's default rule.
import type { MoeRankedConfig, MoeSettings, MoeSweepPoint as Point } from "@rooftile/wasm";
import type { VNode } from "preact";
import { useCallback, useMemo } from "preact/hooks";
import { Chart, type Plot, type PlotOptions } from "../../components/Chart.tsx";
import type { FieldSpec } from "../../components/Field.tsx";
import { brief, count, plural, speedup, time, timeScale } from "../../components/format.ts";
import { colourOf, Swatch } from "../../components/Swatch.tsx";
import { drawSweep, sweepFrame } from "../../components/sweeps.ts";
import { Table } from "../../components/Table.tsx";
import { Term } from "../../components/Term.tsx";
import { slowLane } from "../../engine/lane.ts";
import { useAnswer } from "../../engine/useAnswer.ts";
import type { State } from "../../state/state.ts";
import { SWEEP_HEIGHT, SweepCard } from "./SweepCard.tsx";

interface ChartProps {
  points: readonly Point[];
  tokens: number;
  tiled: boolean;
}

const timeOrFails = (us: number | null): string => (us === null ? "fails" : time(us));

function describe(point: Point, tiled: boolean): string {
  const batch = `${plural(point.tokens, "token")}, on ${brief(point.touched)} experts`;
  if (!tiled) return `${batch}\n${time(point.best_us)}`;
  return [
    batch,
    `Best: ${time(point.best_us)}, ${point.best_text}`,
    `Default rule: ${timeOrFails(point.default_us)}${point.speedup ? `, a gain of ${speedup(point.speedup)}` : ""}`,
    `Chosen: ${timeOrFails(point.chosen_us)}`,
  ].join("\n");
}

const BATCH = { label: "Tokens", of: (point: Point): number => point.tokens, doubles: true };

function TimeChart({ points, tokens, tiled }: ChartProps): VNode {
  const draw = useCallback(
    (plot: Plot, width: number): PlotOptions => {
      const { perUnitUs, unit } = timeScale(points[0]?.best_us ?? 1);
      const of =
        (field: "best_us" | "chosen_us" | "default_us") =>
        (point: Point): number | null =>
          point[field] && point[field] / perUnitUs;
      return drawSweep(plot, width, {
        points,
        size: BATCH,
        y: { type: "log", label: unit, ticks: 5, tickFormat: ",~r" },
        main: { y: of(tiled ? "chosen_us" : "best_us"), colour: "accent" },
        others: [
          tiled && { y: of("default_us"), colour: "dram" },
          tiled && { y: of("best_us"), colour: "ink", dashed: true },
        ],
        yours: { size: tokens, label: "your batch" },
        describe: (point) => describe(point, tiled),
      });
    },
    [points, tokens, tiled],
  );
  const description = "Predicted time against tokens. The table below has the same points.";
  return <Chart description={description} height={SWEEP_HEIGHT} draw={draw} />;
}

function GainChart({ points }: Pick<ChartProps, "points">): VNode {
  const draw = useCallback(
    (plot: Plot, width: number): PlotOptions => {
      const gains = points.flatMap((point) => point.speedup ?? []);
      const gain = { x: "tokens", y: "speedup" };
      const y = {
        label: "Gain of the best over the default rule",
        domain: [Math.min(1, ...gains), Math.max(1.1, ...gains)],
        ticks: 3,
        tickFormat: speedup,
        nice: true,
      };
      return {
        ...sweepFrame({ points, size: BATCH, y }, width),
        marks: [
          plot.ruleY([1], { stroke: colourOf("dram"), strokeWidth: 2 }),
          plot.ruleX(points, { x: "tokens", y1: 1, y2: "speedup", stroke: colourOf("ink") }),
          plot.dot(points, { ...gain, className: "gains", r: 3, fill: colourOf("ink") }),
          plot.tip(
            points,
            plot.pointerX({ ...gain, lineWidth: 26, title: (point) => describe(point, true) }),
          ),
        ],
      };
    },
    [points],
  );
  const description = "The gain over the default rule against tokens. The table below has the same points.";
  return <Chart description={description} height={140} draw={draw} />;
}

function PointsTable({ points, tiled }: Omit<ChartProps, "tokens">): VNode {
  return (
    <Table
      label="Points of the sweep"
      rows={points}
      columns={[
        { heading: "Tokens", numeric: true, cell: (point) => count(point.tokens) },
        { heading: tiled ? "Best" : "Time", numeric: true, cell: (point) => time(point.best_us) },
        tiled && {
          term: "rule_gain",
          numeric: true,
          cell: (point) => (point.speedup ? speedup(point.speedup) : "–"),
        },
        tiled && { term: "default_rule", numeric: true, cell: (point) => timeOrFails(point.default_us) },
        tiled && { heading: "Chosen", numeric: true, cell: (point) => timeOrFails(point.chosen_us) },
        { term: "touched", numeric: true, cell: (point) => brief(point.touched) },
        tiled && { heading: "Best config", cell: (point) => point.best_text },
      ]}
    />
  );
}

interface Props {
  state: State;
  settings: MoeSettings;
  tokens: number;
  row?: MoeRankedConfig; // None for a library, whose tile is not known.
}

export function LayerSweep({ state, settings, tokens, row }: Props): VNode {
  const tiled = row !== undefined;
  const { good, error } = useAnswer(slowLane, {
    ...settings,
    command: "moe_sweep",
    config: row,
    max_tokens: state.max_tokens,
  });
  const points = good?.report.points;
  const table = useMemo(() => points && <PointsTable points={points} tiled={tiled} />, [points, tiled]);
  const limit: FieldSpec = {
    key: "max_tokens",
    label: "Up to tokens",
    input: "numeric",
    placeholder: `${points?.at(-1)?.tokens ?? ""}`,
  };
  const legend = row && (
    <p class="row legend">
      <span>
        <Swatch colour="accent" shape="stroke" />#{count(row.rank)} throughout
      </span>
      <span>
        <Swatch colour="ink" shape="stroke dashed" />
        Best at each batch
      </span>
      <span>
        <Swatch colour="dram" shape="stroke" />
        <Term id="default_rule" />
      </span>
    </p>
  );
  return (
    <SweepCard
      title="Time as tokens grow"
      legend={legend}
      limit={limit}
      state={state}
      error={error}
      table={table}
    >
      {points && <TimeChart points={points} tokens={tokens} tiled={tiled} />}
      {points && tiled && <GainChart points={points} />}
    </SweepCard>
  );
}
