// The flowchart, with the path that one kernel took.
import type { Bottleneck, DiagnosedKernel, Question, Thresholds } from "@rooftile/wasm";
import type { VNode } from "preact";
import { Card } from "../../components/Card.tsx";
import { brief, percent } from "../../components/format.ts";
import { Gauge } from "../../components/Gauge.tsx";
import { colourOf } from "../../components/Swatch.tsx";
import { VERDICT_COLOURS } from "./verdicts.tsx";

type Step = [id: Question, question: string, outcome: Bottleneck | "the busier" | "its limiter"];

const MODEL_STEP: Step = ["model", "Is it far from both roofs, and explained by the model?", "its limiter"];

function stepsOf(
  thresholds: Thresholds,
  { from_roofline: fromRoofline, settled_by }: DiagnosedKernel,
): Step[] {
  const points = (fraction: number): string => brief(fraction * 100);
  return [
    ["failed", "Did the profiling run fail?", "unknown"],
    ["conflict", "Is the evidence in conflict?", "mixed"],
    ["high", `Is C or M at least ${points(thresholds.high)}%?`, "the busier"],
    ["launches", `Only times, and many launches under ${brief(thresholds.short_us)} µs?`, "latency"],
    ["missing", "Is C or M missing?", "unknown"],
    ...(fromRoofline || settled_by === "model" ? [MODEL_STEP] : []),
    ["low", `Are both under ${points(fromRoofline ? thresholds.near_roof : thresholds.low)}%?`, "latency"],
    ["margin", `Does one lead by ${points(thresholds.margin)} points?`, "the busier"],
    ["balanced", "They are balanced", "mixed"],
  ];
}

function Load(props: { label: string; value: number | null; side: Bottleneck }): VNode {
  const { label, value, side } = props;
  return (
    <div class="load">
      <span>{label}</span>
      <Gauge level={value ?? 0} colour={VERDICT_COLOURS[side]} />
      <strong class="number">{value === null ? "none" : percent(value, 1)}</strong>
    </div>
  );
}

export function Flowchart({
  kernel,
  thresholds,
}: {
  kernel: DiagnosedKernel;
  thresholds: Thresholds;
}): VNode {
  const steps = stepsOf(thresholds, kernel);
  const exit = steps.findIndex(([id]) => id === kernel.settled_by);
  return (
    <Card
      title="The path to its verdict"
      aside={kernel.from_roofline && "From its work and time, without counters"}
    >
      <div>
        <Load label="Compute, C" value={kernel.compute} side="compute" />
        <Load label="Memory, M" value={kernel.memory} side="memory" />
      </div>
      <ol class="flowchart" style={{ "--colour": colourOf(VERDICT_COLOURS[kernel.verdict]) }}>
        {steps.map(([id, question, outcome], index) => (
          <li
            key={id}
            class={index < exit ? "passed" : index === exit ? "taken" : undefined}
            aria-current={index === exit ? "step" : undefined}
          >
            <span class="question">{question}</span>
            <span class="arrow">{id !== "balanced" && "yes"}</span>
            <span class="outcome">{index === exit ? kernel.verdict : outcome}</span>
            {id !== "balanced" && <span class="onward">no</span>}
          </li>
        ))}
      </ol>
    </Card>
  );
}
