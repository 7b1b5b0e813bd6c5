// The time as m runs over a range, for the chosen config and for the best one at each m.
import type { RankedConfig, Settings, SweepPoint } from "@rooftile/wasm";
import type { VNode } from "preact";
import { useCallback, useMemo } from "preact/hooks";
import { Chart, type Plot, type PlotOptions } from "../../components/Chart.tsx";
import type { FieldSpec } from "../../components/Field.tsx";
import { count, time, timeScale } from "../../components/format.ts";
import { colourOf, Swatch } from "../../components/Swatch.tsx";
import { drawSweep } from "../../components/sweeps.ts";
import { Table } from "../../components/Table.tsx";
import { Term } from "../../components/Term.tsx";
import { slowLane } from "../../engine/lane.ts";
import { useAnswer } from "../../engine/useAnswer.ts";
import type { State } from "../../state/state.ts";
import { SWEEP_HEIGHT, SweepCard } from "./SweepCard.tsx";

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
        size: { label: "m", of: (point) => point.m },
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

function SweepTable({ points, tiled }: { points: readonly SweepPoint[]; tiled: boolean }): VNode {
  return (
    <Table
      label="Points of the sweep"
      rows={points}
      columns={[
        { heading: "m", numeric: true, cell: (point) => count(point.m) },
        { heading: tiled ? "Best" : "Time", numeric: true, cell: (point) => time(point.best_us) },
        tiled && {
          heading: "Chosen",
          numeric: true,
          cell: ({ chosen_us }) => (chosen_us === null ? "fails" : time(chosen_us)),
        },
        tiled && {
          heading: "Its waves",
          numeric: true,
          cell: (point) => (point.chosen_us === null ? "–" : count(point.chosen_waves)),
        },
        tiled && { heading: "Best config", cell: (point) => point.best_text },
      ]}
    />
  );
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
  // The page's largest part, and a keystroke does not change it until the sweep is in.
  const table = useMemo(() => points && <SweepTable points={points} tiled={tiled} />, [points, tiled]);
  const limit: FieldSpec = {
    key: "max_m",
    label: "Up to m",
    input: "numeric",
    placeholder: `${points?.at(-1)?.m ?? ""}`,
  };
  const legend = row && (
    <p class="row legend">
      <span>
        <Swatch colour="accent" shape="stroke" />#{count(row.rank)} throughout
      </span>
      <span>
        <Swatch colour="ink" shape="stroke dashed" />
        Best at each m
      </span>
      <span>
        <Swatch colour="waves" shape="upright" />
        <Term id="cliff" />
      </span>
    </p>
  );
  return (
    <SweepCard
      title="Time as m grows"
      legend={legend}
      limit={limit}
      state={state}
      error={error}
      table={table}
    >
      {points && <SweepChart points={points} m={m} tiled={tiled} />}
    </SweepCard>
  );
}
