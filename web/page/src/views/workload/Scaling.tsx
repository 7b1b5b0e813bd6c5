// A decode step's time and throughput as its batch and its context grow, and where memory runs out.
import type { DecodeCurve, DecodePoint, WorkloadReport, WorkloadStep } from "@rooftile/wasm";
import type { VNode } from "preact";
import { useCallback } from "preact/hooks";
import { Card } from "../../components/Card.tsx";
import { Chart, type Plot, type PlotOptions } from "../../components/Chart.tsx";
import { Fold } from "../../components/Fold.tsx";
import { count, plural, time, timeScale } from "../../components/format.ts";
import { type Colour, Swatch } from "../../components/Swatch.tsx";
import { drawSweep, type Line } from "../../components/sweeps.ts";
import { Table } from "../../components/Table.tsx";

interface Axis {
  curve: "by_batch" | "by_context";
  size: "sequences" | "context";
  label: string;
  noun: string;
  yours: string;
  title(step: WorkloadStep): string;
}

const AXES: readonly Axis[] = [
  {
    curve: "by_batch",
    size: "sequences",
    label: "Sequences",
    noun: "sequence",
    yours: "your batch",
    title: ({ context }) => `As the batch grows, at ${plural(context, "token")} each`,
  },
  {
    curve: "by_context",
    size: "context",
    label: "Tokens of context",
    noun: "token",
    yours: "your context",
    title: ({ sequences }) => `As the context grows, for ${plural(sequences, "sequence")}`,
  },
];

interface GpuCurve extends DecodeCurve {
  gpu: string;
  colour: Colour;
}

interface Props {
  report: WorkloadReport;
  step: WorkloadStep;
  axis: Axis;
}

// The chosen GPU's comes first.
function curvesOf({ report, step, axis }: Props): GpuCurve[] {
  const gpus = [
    [step.scaling, report.device.name, "accent"],
    [step.other?.scaling, report.comparison?.device.name, "ink"],
  ] as const;
  return gpus.flatMap(([scaling, gpu = "", colour]) =>
    scaling ? { ...scaling[axis.curve], gpu, colour } : [],
  );
}

function limitText({ memory_limit: limit, points }: DecodeCurve, { size, noun }: Axis): string {
  if (limit === null) return `Memory lasts to ${plural(points.at(-1)?.[size] ?? 0, noun)}.`;
  return limit > 0 ? `Memory runs out after ${plural(limit, noun)}.` : "Memory has room for none of these.";
}

const pointText = (point: DecodePoint): string =>
  `${time(point.predicted_us)}, ${count(point.tokens_per_s)} tokens/s${point.fits_memory ? "" : ", does not fit"}`;

function CurveChart({ report, step, axis, rate }: Props & { rate?: boolean }): VNode {
  const draw = useCallback(
    (plot: Plot, width: number): PlotOptions => {
      const curves = curvesOf({ report, step, axis });
      const points = curves[0]?.points ?? [];
      const sizeOf = (point: DecodePoint): number => point[axis.size];
      const { perUnitUs, unit } = timeScale(step.predicted_us);
      const y = (point: DecodePoint): number => (rate ? point.tokens_per_s : point.predicted_us / perUnitUs);
      // Each line is solid for as long as memory lasts.
      const lines = curves.flatMap(({ points, colour }): Line<DecodePoint>[] => [
        { points, colour, y, dashed: true },
        { points: points.filter((point) => point.fits_memory), colour, y },
      ]);
      const [first, last] = [points[0], points.at(-1)].map((point) => point?.[axis.size] ?? 1) as [
        number,
        number,
      ];
      const limits = curves.map(({ memory_limit }) => Math.max(first, memory_limit ?? last));
      const noneFits = [Math.max(...limits)].filter((size) => size < last);
      const describe = (point: DecodePoint): string =>
        [
          plural(sizeOf(point), axis.noun),
          ...curves.flatMap(({ gpu, points }) =>
            points.filter((at) => sizeOf(at) === sizeOf(point)).map((at) => `${gpu}: ${pointText(at)}`),
          ),
        ].join("\n");
      return drawSweep(plot, width, {
        points,
        size: { label: axis.label, of: sizeOf, doubles: true },
        y: {
          label: rate ? "Tokens per second" : `${unit} per output token`,
          zero: true,
          ticks: 4,
          nice: true,
          tickFormat: ",~r",
        },
        main: { y, colour: "accent", dashed: true },
        others: lines.slice(1),
        yours: { size: step[axis.size], label: axis.yours },
        describe,
        under: [
          plot.rect(noneFits, { x1: (size) => size, x2: last, fill: "var(--bad-wash)" }),
          plot.ruleX(
            limits.filter((size) => size < last),
            { className: "memory-limit", stroke: "var(--bad)" },
          ),
        ],
      });
    },
    [report, step, axis, rate],
  );
  const description = `${rate ? "Tokens per second" : "Time per output token"} against ${axis.label.toLowerCase()}. The table below has the same points.`;
  return <Chart description={description} height={190} draw={draw} />;
}

function Growth(props: Props): VNode {
  const { step, axis } = props;
  const curves = curvesOf(props);
  const several = curves.length > 1;
  const rows = curves
    .flatMap(({ gpu, points }) => points.map((point) => ({ ...point, gpu })))
    .toSorted((a, b) => a[axis.size] - b[axis.size]);
  return (
    <div class="stack step">
      <h3>{axis.title(step)}</h3>
      {curves.map((curve) => (
        <p key={curve.colour} class="small">
          {several && (
            <>
              <Swatch colour={curve.colour} shape="stroke" />
              {curve.gpu}.{" "}
            </>
          )}
          {limitText(curve, axis)}
        </p>
      ))}
      <CurveChart {...props} />
      <CurveChart {...props} rate />
      <Fold title="As a table">
        <Table
          label={axis.title(step)}
          rows={rows}
          isChosen={(row) => row[axis.size] === step[axis.size]}
          columns={[
            { heading: axis.label, numeric: true, cell: (row) => count(row[axis.size]) },
            several && { heading: "GPU", cell: (row) => row.gpu },
            { term: "per_output_token", numeric: true, cell: (row) => time(row.predicted_us) },
            { term: "throughput", numeric: true, cell: (row) => count(row.tokens_per_s) },
            { heading: "Memory", cell: (row) => (row.fits_memory ? "Fits" : "Does not fit") },
          ]}
        />
      </Fold>
    </div>
  );
}

export function Scaling({ report }: { report: WorkloadReport }): VNode[] {
  const steps = report.steps.filter((step) => step.scaling);
  const legend = (
    <p class="row legend">
      <span>
        <Swatch colour="accent" shape="stroke" />
        Fits in memory
      </span>
      <span>
        <Swatch colour="accent" shape="stroke dashed" />
        Would not fit
      </span>
    </p>
  );
  return steps.map((step) => (
    <Card
      key={step.file}
      title={`How decode scales${steps.length > 1 ? ` for ${report.files[step.file]?.name}` : ""}`}
      aside={legend}
    >
      <div class="steps">
        {AXES.map((axis) => (
          <Growth key={axis.curve} report={report} step={step} axis={axis} />
        ))}
      </div>
    </Card>
  ));
}
