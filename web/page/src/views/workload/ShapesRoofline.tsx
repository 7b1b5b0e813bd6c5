import type { WorkloadChart, WorkloadDot } from "@rooftile/wasm";
import type { VNode } from "preact";
import { useCallback, useRef } from "preact/hooks";
import { Chart, decades, type Plot, type PlotOptions } from "../../components/Chart.tsx";
import { brief, percent, plural } from "../../components/format.ts";
import { colourOf } from "../../components/Swatch.tsx";
import { TERMS } from "../../components/terms.ts";
import { rankShape, type Shape, type Source, shapeText, typeText } from "./source.ts";

const TERA = 1e12;
const UNIT = "TFLOP/s";

const shapeOf = ({ problem, work, moe, family }: WorkloadDot): Shape => ({ ...problem, work, moe, family });
const across = (dot: WorkloadDot): number => dot.ops_per_byte;
const up = (dot: WorkloadDot): number => dot.ops_per_s / TERA;

function describe(dot: WorkloadDot): string {
  return [
    `${shapeText(shapeOf(dot))} ${typeText(dot.problem)}`,
    dot.label,
    dot.shapes > 1 && `and ${plural(dot.shapes - 1, "shape")} near it`,
    `${brief(up(dot))} ${UNIT}, ${percent(dot.share, 1)} of the time`,
    `Limiter: ${TERMS[dot.limiter][0]}`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function ShapesRoofline({ chart, source }: { chart: WorkloadChart; source: Source }): VNode {
  const box = useRef<HTMLDivElement>(null);
  const draw = useCallback(
    (plot: Plot): PlotOptions => {
      const { dots } = chart;
      const slope = chart.dram_bytes_per_s / TERA;
      const ridges = chart.roofs.map((roof) => roof.ridge_ops_per_byte);
      const peak = Math.max(...ridges) * slope;
      const left = Math.min(...dots.map(across), Math.min(...ridges) / 10) / 2;
      const right = Math.max(...dots.map(across), Math.max(...ridges) * 2) * 4;
      const bottom = Math.min(Math.min(...dots.map(up)) / 2, left * slope);
      const largest = Math.max(...dots.map(({ share }) => share));
      // Types of one peak share a line, and its label.
      const roofs = [...new Set(ridges)].map((ridge) => ({
        ridge,
        types: chart.roofs.filter((roof) => roof.ridge_ops_per_byte === ridge).map(({ dtype }) => dtype),
      }));
      return {
        marginLeft: 44,
        marginRight: 8,
        marginTop: 22,
        marginBottom: 34,
        x: { ...decades(left, right, 6), label: "FLOP/byte" },
        y: { ...decades(bottom, peak * 1.8, 6), label: UNIT },
        r: { domain: [0, largest], range: dots.length > 200 ? [1.2, 5] : [2.5, 10] },
        marks: [
          plot.line(
            [
              [left, left * slope],
              [Math.max(...ridges), peak],
            ],
            { stroke: colourOf("dram"), strokeWidth: 2 },
          ),
          plot.ruleY(roofs, {
            y: ({ ridge }) => ridge * slope,
            x1: "ridge",
            x2: right,
            stroke: colourOf("matrix"),
            strokeWidth: 2,
          }),
          plot.text(roofs, {
            x: right,
            y: ({ ridge }) => ridge * slope,
            text: ({ types }) => [...new Set(types)].join(", "),
            textAnchor: "end",
            dy: -8,
          }),
          plot.dot(dots, {
            x: across,
            y: up,
            r: "share",
            fill: (dot) => colourOf(dot.limiter),
            fillOpacity: 0.75,
            stroke: "var(--surface)",
            strokeWidth: dots.length > 200 ? 0 : 0.75,
          }),
          plot.tip(dots, plot.pointer({ x: across, y: up, title: describe, maxRadius: 24 })),
        ],
      };
    },
    [chart],
  );

  // Plot keeps the dot under the pointer as its element's value.
  function open(): void {
    const dot = (box.current?.querySelector("svg") as { value?: WorkloadDot } | null)?.value;
    if (dot) rankShape(shapeOf(dot), source);
  }

  const shapes = chart.bars.length + chart.rest.shapes;
  return (
    // biome-ignore lint/a11y: the table has a button for each shape, which the keyboard reaches.
    <div ref={box} onClick={open}>
      <Chart
        description={`Roofline of ${plural(shapes, "shape")}. The table has each one's figures.`}
        height={300}
        draw={draw}
      />
    </div>
  );
}
