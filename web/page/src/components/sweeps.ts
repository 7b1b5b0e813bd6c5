// The chart of a sweep: a few lines as one size grows, with a mark at the user's own size.
import type { Markish, ScaleOptions } from "@observablehq/plot";
import { AXIS, type Plot, type PlotOptions } from "./Chart.tsx";
import { count } from "./format.ts";
import { type Colour, colourOf } from "./Swatch.tsx";

export interface Line<Point> {
  y(point: Point): number | null; // Null leaves a gap.
  colour: Colour;
  dashed?: boolean;
  points?: readonly Point[]; // If they are not the sweep's.
}

export interface Sweep<Point> {
  points: readonly Point[];
  size: { label: string; of(point: Point): number; doubles?: boolean };
  y: ScaleOptions;
  main: Line<Point>;
  others?: readonly (Line<Point> | false)[];
  yours?: { size: number; label: string }; // It is marked on the main line.
  describe(point: Point): string;
  under?: Markish[];
}

// Sizes that double get a logarithmic axis, with its ticks at powers of two.
function sizeAxis<Point>(
  { points, size }: Pick<Sweep<Point>, "points" | "size">,
  width: number,
): ScaleOptions {
  const axis = { ...AXIS, label: size.label, grid: false };
  if (!size.doubles) return { ...axis, ticks: Math.max(2, width / 110), zero: true };
  const powers = points.map((point) => Math.log2(size.of(point)));
  const first = Math.ceil(powers[0] ?? 0);
  const doublings = (powers.at(-1) ?? 0) - first;
  const step = Math.max(1, Math.ceil(doublings / (width / 70)));
  const ticks = Array.from({ length: Math.floor(doublings / step) + 1 }, (_, at) => 2 ** (first + at * step));
  return { ...axis, type: "log", base: 2, ticks, tickFormat: count };
}

export function sweepFrame<Point>(
  sweep: Pick<Sweep<Point>, "points" | "size" | "y">,
  width: number,
): PlotOptions {
  const margins = { marginLeft: 44, marginRight: 16, marginTop: 22, marginBottom: 34 };
  return { ...margins, x: sizeAxis(sweep, width), y: { ...AXIS, ...sweep.y } };
}

export function drawSweep<Point>(plot: Plot, width: number, sweep: Sweep<Point>): PlotOptions {
  const { points, size, main, others = [], yours, describe, under = [] } = sweep;
  const lines = [main, ...others].filter((line) => line !== false);
  const at = ({ y }: Line<Point>) => ({ x: size.of, y });
  const here = points.filter((point) => size.of(point) === yours?.size);
  const anyY = (point: Point): number | undefined => lines.flatMap(({ y }) => y(point) ?? [])[0];
  const halo = "var(--surface)";
  return {
    ...sweepFrame(sweep, width),
    marks: [
      ...under,
      lines.map((line) =>
        plot.line(line.points ?? points, {
          ...at(line),
          stroke: colourOf(line.colour),
          ...(line.dashed ? { strokeDasharray: "3 3" } : { strokeWidth: 2.25 }),
        }),
      ),
      plot.dot(here, { ...at(main), r: 5.5, fill: colourOf(main.colour), stroke: halo }),
      plot.text(here, {
        ...at(main),
        text: () => yours?.label,
        dy: -16,
        fill: colourOf("ink"),
        stroke: halo,
      }),
      plot.tip(points, plot.pointerX({ x: size.of, y: anyY, lineWidth: 26, title: describe })),
    ],
  };
}
