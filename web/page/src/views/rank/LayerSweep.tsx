// A layer's time over batch sizes, and what the best config at each gains over the engine's default rule.
import type { MoeRankedConfig, MoeSettings, MoeSweepPoint as Point } from "@rooftile/wasm";
import type { VNode } from "preact";
import { useCallback } from "preact/hooks";
import { Chart, type Plot, type PlotOptions } from "../../components/Chart.tsx";
import { brief, plural, speedup, time, timeScale } from "../../components/format.ts";
import { colourOf, Swatch } from "../../components/Swatch.tsx";
import { drawSweep, sweepFrame } from "../../components/sweeps.ts";
import { Term } from "../../components/Term.tsx";
import { slowLane } from "../../engine/lane.ts";
import { useAnswer } from "../../engine/useAnswer.ts";
import type { State } from "../../state/state.ts";
import { SWEEP_HEIGHT, SweepCard, type SweepKind, timeOrFails } from "./SweepCard.tsx";

interface ChartProps {
  points: readonly Point[];
  tokens: number;
  tiled: boolean;
}

const OVER_TOKENS: SweepKind<Point> = {
  title: "Time as tokens grow",
  size: { label: "Tokens", of: (point) => point.tokens, doubles: true },
  limit: { key: "max_tokens", label: "Up to tokens" },
  bestLabel: "Best at each batch",
  otherMark: (
    <span>
      <Swatch colour="dram" shape="stroke" />
      <Term id="default_rule" />
    </span>
  ),
  columns: (tiled) => [
    tiled && { term: "default_rule", numeric: true, cell: (point) => timeOrFails(point.default_us) },
    tiled && {
      term: "rule_gain",
      numeric: true,
      cell: (point) => (point.speedup ? speedup(point.speedup) : "–"),
    },
    { term: "touched", numeric: true, cell: (point) => brief(point.touched) },
  ],
};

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
        size: OVER_TOKENS.size,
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
        ...sweepFrame({ points, size: OVER_TOKENS.size, y }, width),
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
  return (
    <SweepCard kind={OVER_TOKENS} points={points} row={row} state={state} error={error}>
      {points && <TimeChart points={points} tokens={tokens} tiled={tiled} />}
      {points && tiled && <GainChart points={points} />}
    </SweepCard>
  );
}
