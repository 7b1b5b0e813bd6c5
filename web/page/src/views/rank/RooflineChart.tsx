import type { Roofline } from "@rooftile/wasm";
import type { VNode } from "preact";
import { useCallback } from "preact/hooks";
import { Chart, decades, type Plot, type PlotOptions } from "../../components/Chart.tsx";
import { brief, percent } from "../../components/format.ts";
import { roofMarks } from "../../components/roof.ts";
import { colourOf } from "../../components/Swatch.tsx";

const TERA = 1e12;

// The report's figures as coordinates: FLOP/byte across, and TFLOP/s up.
function coordinates(roofline: Roofline, predictedUs: number) {
  const peak = roofline.peak_ops_per_s / TERA;
  const slope = roofline.dram_bytes_per_s / TERA;
  return {
    peak,
    slope,
    ridge: peak / slope,
    x: roofline.operations / roofline.compulsory_bytes,
    y: roofline.operations / (predictedUs * 1e-6) / TERA,
  };
}

interface Props {
  roofline: Roofline;
  predictedUs: number;
  operation: "FLOP" | "OP";
}

export function RooflineChart({ roofline, predictedUs, operation }: Props): VNode {
  const { peak, slope, ridge, x, y } = coordinates(roofline, predictedUs);

  const draw = useCallback(
    (plot: Plot): PlotOptions => {
      const left = Math.min(x, ridge / 10) / 4;
      const right = Math.max(x, ridge * 2) * 6;
      const bottom = Math.min(y / 3, left * slope);
      const top = Math.max(peak, y) * 2.2;
      const corner: [number, number] = [ridge, peak];
      const memory: [number, number][] = [[left, left * slope], corner];
      const compute: [number, number][] = [corner, [right, peak]];
      return {
        marginLeft: 40,
        marginRight: 6,
        marginTop: 20,
        marginBottom: 34,
        x: { ...decades(left, right), label: `${operation}/byte` },
        y: { ...decades(bottom, top), label: `T${operation}/s` },
        marks: [
          ...roofMarks(plot, memory, compute, bottom),
          plot.text([[right, peak]], { text: () => `Peak ${brief(peak)}`, textAnchor: "end", dy: -12 }),
          plot.text([[Math.sqrt(left * ridge), Math.sqrt(left * ridge) * slope]], {
            text: () => `DRAM\n${brief(slope)} TB/s`,
            textAnchor: "end",
            dx: -4,
            dy: -18,
          }),
          plot.ruleX([x], { y1: bottom, y2: y, stroke: colourOf("accent"), strokeDasharray: "2 3" }),
          plot.dot([[x, y]], { r: 5.5, fill: colourOf("accent"), stroke: "var(--surface)", strokeWidth: 2 }),
        ],
      };
    },
    [peak, slope, ridge, x, y, operation],
  );

  const summary = `${brief(y)} T${operation}/s at ${brief(x)} ${operation}/byte: ${percent(y / Math.min(peak, x * slope))} of the roof`;
  return (
    <>
      <p class="small">{summary}</p>
      <Chart description={`Roofline. ${summary}.`} height={226} draw={draw} />
    </>
  );
}
