// Each step's figures, and a bar of its time by kind of work.
import type { StepOnGpu, WorkloadReport, WorkloadStep } from "@rooftile/wasm";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Fact } from "../../components/Facts.tsx";
import {
  brief,
  capitalised,
  count,
  percent,
  plural,
  prefixed,
  speedup,
  time,
  timeRange,
  timeScale,
} from "../../components/format.ts";
import { KindBar } from "../../components/KindBar.tsx";
import { Badge } from "../../components/Note.tsx";
import { TERMS } from "../../components/terms.ts";

const USUAL_STEPS = 4;

interface EachProps {
  report: WorkloadReport;
  children(step: WorkloadStep): VNode;
}

// Side by side, each under its name.
export function EachStep({ report: { steps }, children }: EachProps): VNode {
  const [all, setAll] = useState(false);
  return (
    <>
      <div class="steps">
        {steps.slice(0, all ? undefined : USUAL_STEPS).map((step, index) => (
          <figure key={index} class="stack step">
            <figcaption>{capitalised(step.name)}</figcaption>
            {children(step)}
          </figure>
        ))}
      </div>
      {steps.length > USUAL_STEPS && (
        <p>
          <button type="button" class="button compact" onClick={() => setAll(!all)}>
            {all ? "Show fewer steps" : `Show all ${plural(steps.length, "step")}`}
          </button>
        </p>
      )}
    </>
  );
}

function Split({ on, fullUs }: { on: StepOnGpu; fullUs: number }): VNode {
  const parts = on.split.map(({ kind, predicted_us: us, share }) => ({
    kind,
    name: TERMS[kind][0],
    us,
    share,
  }));
  return (
    <>
      <KindBar parts={parts} fullUs={fullUs} />
      <Figures on={on} />
    </>
  );
}

function Figures({ on }: { on: StepOnGpu }): VNode {
  const { memory, time_per_output_token_us: perToken, time_to_first_token_us: toFirst } = on;
  const term = perToken !== null ? "per_output_token" : toFirst !== null ? "first_token" : "step_time";
  const untimed = on.rests_on.find(({ evidence }) => evidence === "physics");
  const held = `${brief(memory.weight_bytes / 1e9)} + ${brief(memory.cache_bytes / 1e9)}`;
  return (
    <dl class="facts">
      <Fact term={term}>{time(on.predicted_us)}</Fact>
      <Fact term="range">{timeRange(on.low_us, on.high_us, timeScale(on.predicted_us))}</Fact>
      <Fact term="throughput">{count(on.tokens_per_s)}</Fact>
      <Fact term="step_memory">
        {held} of {prefixed(memory.usable_bytes, "B")}{" "}
        {!on.fits_memory && <Badge tone="bad">Does not fit</Badge>}
      </Fact>
      {untimed && untimed.share >= 0.005 && <Fact term="physics">{percent(untimed.share)} of the time</Fact>}
    </dl>
  );
}

function StepOnEachGpu({ step, report }: { step: WorkloadStep; report: WorkloadReport }): VNode {
  const { other } = step;
  const fullUs = Math.max(step.predicted_us, other?.predicted_us ?? 0);
  return (
    <>
      {other && <p class="on-gpu">{report.device.name}</p>}
      <Split on={step} fullUs={fullUs} />
      {other && (
        <>
          <p class="on-gpu">
            {report.comparison?.device.name} <span data-term="speedup">{speedup(other.speedup)}</span>
          </p>
          <Split on={other} fullUs={fullUs} />
        </>
      )}
    </>
  );
}

export function StepBars({ report }: { report: WorkloadReport }): VNode {
  return <EachStep report={report}>{(step) => <StepOnEachGpu step={step} report={report} />}</EachStep>;
}
