// Every kernel under one roof. Both axes are relative to its GPU's peaks for its type, so that counters, which
// give no operation counts, fit on it too.
import type { DiagnosedKernel } from "@rooftile/wasm";
import type { VNode } from "preact";
import { useCallback } from "preact/hooks";
import { Card } from "../../components/Card.tsx";
import { Chart, decades, type Plot, type PlotOptions } from "../../components/Chart.tsx";
import { brief, percent, plural } from "../../components/format.ts";
import { roofMarks } from "../../components/roof.ts";
import { colourOf } from "../../components/Swatch.tsx";
import { Term } from "../../components/Term.tsx";
import { VERDICT_COLOURS } from "./verdicts.tsx";

const LABELLED = 8;
const LABEL_SPACING = 1.5; // As a ratio, since both axes are logarithmic.

interface Point {
  x: number;
  y: number;
  place: number;
  kernel: DiagnosedKernel;
}

function pointsOf(kernels: readonly DiagnosedKernel[]): Point[] {
  return kernels.flatMap((kernel, index) =>
    kernel.roofline
      ? {
          x: kernel.roofline.intensity_over_ridge,
          y: kernel.roofline.of_peak * 100,
          place: index + 1,
          kernel,
        }
      : [],
  );
}

function caption({ place, y, kernel }: Point): string {
  const tflops = kernel.roofline?.tflops;
  const rate = tflops ? `${brief(tflops)} TFLOP/s, ` : "";
  return `${place}. ${kernel.short_name}\n${rate}${brief(y)}% of compute, ${percent(kernel.memory ?? 0)} of memory`;
}

// The chosen kernel and the first few, but none whose number would cover another's.
function pointsToLabel(points: readonly Point[], chosen: DiagnosedKernel): Point[] {
  const isNear = (a: number, b: number): boolean => Math.max(a / b, b / a) < LABEL_SPACING;
  const labelled = points.filter(({ kernel }) => kernel === chosen);
  for (const point of points.slice(0, LABELLED)) {
    if (!labelled.some(({ x, y }) => isNear(x, point.x) && isNear(y, point.y))) labelled.push(point);
  }
  return labelled;
}

function drawing(plot: Plot, points: readonly Point[], chosen: DiagnosedKernel): PlotOptions {
  const left = Math.min(0.2, ...points.map(({ x }) => x)) / 2.5;
  const right = Math.max(4, ...points.map(({ x }) => x)) * 2.5;
  const bottom = Math.min(left * 100, ...points.map(({ y }) => y / 2));
  const memory = [
    [left, left * 100],
    [1, 100],
  ];
  const compute = [
    [1, 100],
    [right, 100],
  ];
  const at = { x: "x", y: "y" };
  const radius = ({ kernel }: Point): number => 3.5 + 6 * Math.sqrt(kernel.share ?? 0.05);
  const labelled = pointsToLabel(points, chosen);
  return {
    marginLeft: 36,
    marginRight: 8,
    marginTop: 22,
    marginBottom: 34,
    x: { ...decades(left, right), label: "FLOP/byte, as a multiple of the ridge" },
    y: { ...decades(bottom, 190), label: "% of the compute peak" },
    r: { type: "identity" },
    marks: [
      ...roofMarks(plot, memory, compute, bottom),
      plot.text([[right, 100]], { text: () => "Compute roof", textAnchor: "end", dy: -11 }),
      plot.text([[0.5, 50]], { text: () => "Memory roof", textAnchor: "end", dx: -6, dy: -14 }),
      plot.dot(points, {
        ...at,
        r: radius,
        fill: ({ kernel }: Point) => colourOf(VERDICT_COLOURS[kernel.verdict]),
        stroke: "var(--surface)",
      }),
      plot.dot(
        points.filter(({ kernel }) => kernel === chosen),
        { ...at, r: (point: Point) => radius(point) + 3, stroke: colourOf("accent"), strokeWidth: 2 },
      ),
      plot.text(labelled, { ...at, text: "place", dx: 17, fill: "var(--ink)" }),
      plot.tip(points, plot.pointer({ ...at, title: caption })),
    ],
  };
}

export function KernelRoofline(props: {
  kernels: readonly DiagnosedKernel[];
  chosen: DiagnosedKernel;
}): VNode {
  const { kernels, chosen } = props;
  const draw = useCallback((plot: Plot) => drawing(plot, pointsOf(kernels), chosen), [kernels, chosen]);
  const placed = kernels.filter(({ roofline }) => roofline).length;
  return (
    <Card title="On the roofline" aside={placed > 0 && `${placed} of ${plural(kernels.length, "kernel")}`}>
      {placed > 0 && (
        <Chart
          description={`Roofline of ${plural(placed, "kernel")}, numbered as in the table.`}
          height={250}
          draw={draw}
        />
      )}
      <p class="small">
        {placed > 0 ? (
          <>
            Left of the <Term id="ridge">ridge</Term> memory is the nearer roof. The gap above a kernel bounds
            its headroom.
          </>
        ) : (
          "No kernel can be placed. That takes compute and memory throughputs above zero, or a GEMM's shape, time and GPU."
        )}
      </p>
    </Card>
  );
}
