// The time as m runs over a range, for the chosen config and for the best one at each m.
import type { RankedConfig, Settings, SweepPoint } from "@rooftile/wasm";
import type { VNode } from "preact";
import { useCallback } from "preact/hooks";
import { Chart, type Plot, type PlotOptions } from "../../components/Chart.tsx";
import { count, time, timeScale } from "../../components/format.ts";
import { colourOf, Swatch } from "../../components/Swatch.tsx";
import { drawSweep } from "../../components/sweeps.ts";
import { Term } from "../../components/Term.tsx";
import { slowLane } from "../../engine/lane.ts";
import { useAnswer } from "../../engine/useAnswer.ts";
import type { State } from "../../state/state.ts";
import { SWEEP_HEIGHT, SweepCard, type SweepKind } from "./SweepCard.tsx";

const OVER_M: SweepKind<SweepPoint> = {
  title: "Time as m grows",
  size: { label: "m", of: (point) => point.m },
  limit: { key: "max_m", label: "Up to m" },
  bestLabel: "Best at each m",
  otherMark: (
    <span>
      <Swatch colour="waves" shape="upright" />
      <Term id="cliff" />
    </span>
  ),
  columns: (tiled) => [
    tiled && {
      heading: "Its waves",
      numeric: true,
      cell: (point) => (point.chosen_us === null ? "–" : count(point.chosen_waves)),
    },
  ],
};

// The first m after each cliff. Points that are far apart straddle cliffs without locating one.
function cliffs(points: readonly SweepPoint[]): SweepPoint[] {
  return points.filter((point, index) => {
    const before = points[index - 1];
    return before?.chosen_us && before.m === point.m - 1 && point.chosen_waves > before.chosen_waves;
  });
}

function describe(point: SweepPoint, tiled: boolean): string {
  if (!tiled) return `m = ${count(point.m)}\n${time(point.best_us)}`;
  const chosen =
    point.chosen_us === null ? "does not launch" : `${time(point.chosen_us)}, wave ${point.chosen_waves}`;
  return `m = ${count(point.m)}\nChosen: ${chosen}\nBest: ${time(point.best_us)}, ${point.best_text}`;
}

function SweepChart({
  points,
  m,
  tiled,
}: {
  points: readonly SweepPoint[];
  m: number;
  tiled: boolean;
}): VNode {
  const draw = useCallback(
    (plot: Plot, width: number): PlotOptions => {
      const { perUnitUs, unit } = timeScale(Math.max(...points.map((point) => point.best_us)));
      const best = (point: SweepPoint): number => point.best_us / perUnitUs;
      const chosen = ({ chosen_us }: SweepPoint): number | null => chosen_us && chosen_us / perUnitUs;
      const cliff = { className: "cliffs", x: "m", stroke: colourOf("waves"), strokeOpacity: 0.45 };
      return drawSweep(plot, width, {
        points,
        size: OVER_M.size,
        y: { label: unit, zero: true, ticks: 5, nice: true },
        main: { y: tiled ? chosen : best, colour: "accent" },
        others: [tiled && { y: best, colour: "ink", dashed: true }],
        yours: { size: m, label: "your m" },
        describe: (point) => describe(point, tiled),
        under: [plot.ruleX(tiled ? cliffs(points) : [], cliff)],
      });
    },
    [points, m, tiled],
  );
  const description = "Predicted time against m. The table below has the same points.";
  return <Chart description={description} height={SWEEP_HEIGHT} draw={draw} />;
}

interface Props {
  state: State;
  settings: Settings;
  m: number;
  row?: RankedConfig; // None for a library, whose tile is not known.
}

export function Sweep({ state, settings, m, row }: Props): VNode {
  const tiled = row !== undefined;
  const { good, error } = useAnswer(slowLane, {
    ...settings,
    command: "sweep",
    config: row,
    max_m: state.max_m,
  });
  const points = good?.report.points;
  return (
    <SweepCard kind={OVER_M} points={points} row={row} state={state} error={error}>
      {points && <SweepChart points={points} m={m} tiled={tiled} />}
    </SweepCard>
  );
}
