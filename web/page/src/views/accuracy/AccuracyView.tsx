import "./accuracy.css";
import type { VNode } from "preact";
import { AnswerCard } from "../../components/AnswerCard.tsx";
import { count, percent } from "../../components/format.ts";
import { Note } from "../../components/Note.tsx";
import { Term } from "../../components/Term.tsx";
import type { ViewProps } from "../../shell/views.ts";
import {
  type AccuracySet,
  ATTENTION_STUDY,
  type Measure,
  MOE_STUDY,
  meetsTargets,
  STUDY,
  type Study,
} from "./figures.ts";
import { Invitation } from "./Invitation.tsx";
import { OwnTimings } from "./OwnTimings.tsx";
import { SetsCard } from "./SetsCard.tsx";
import { WinnersCard } from "./WinnersCard.tsx";

const ofKind = (kind: AccuracySet["kind"], study: Study | undefined): AccuracySet[] =>
  study?.sets.filter((set) => set.kind === kind) ?? [];
const SWEEPS = ofKind("sweep", STUDY);
const TIMES = ofKind("times", STUDY);
const ATTENTION = ofKind("times", ATTENTION_STUDY);

// From the worst set to the best, so that no mean hides a bad one.
function spread(among: readonly AccuracySet[], measure: Measure): string {
  const scores = among.flatMap((set) => set.cross_validated[measure] ?? []);
  return `${percent(Math.min(...scores), 1)} to ${percent(Math.max(...scores), 1)}`;
}

function Summary({ folds, model_version, ...study }: Study): VNode {
  const sets = [...study.sets, ...(MOE_STUDY?.sets ?? []), ...ATTENTION];
  const layers = ofKind("times", MOE_STUDY);
  const worst = Math.min(...SWEEPS.flatMap((set) => set.cross_validated.worst ?? []));
  const timings = sets.reduce((sum, set) => sum + set.timings, 0);
  return (
    <AnswerCard
      question={[
        `Model ${model_version}`,
        `${count(timings)} public timings`,
        <Term key="folds" id="cross_validated">
          Cross-validated in {folds} folds
        </Term>,
      ]}
      answer={`On problems that it has not seen, the first pick averages ${spread(SWEEPS, "top1")} of the best measured speed`}
    >
      <p>
        On its worst single problem it runs at {percent(worst)}. A tuned library's time is off by{" "}
        {spread(TIMES, "median")} at the median, depending on the GPU and the types.{" "}
        {layers.length > 0 && `An MoE layer's time is off by ${spread(layers, "median")}. `}
        {ATTENTION.length > 0 && `Attention's is off by ${spread(ATTENTION, "median")}. `}
        <strong>
          {sets.filter(meetsTargets).length} of {sets.length} sets of timings meet their targets.
        </strong>
      </p>
      <p class="small">
        In the plots, a perfect prediction lies on the diagonal, and a stronger colour means more timings.
      </p>
    </AnswerCard>
  );
}

function LayerFigures({ study }: { study: Study }): VNode {
  return (
    <>
      <SetsCard
        title="Choosing an MoE layer's config"
        aside="Many configs were timed on each layer. How near is the pick to the best of them?"
        sets={ofKind("sweep", study)}
        measures={["top1", "top5", "worst", "median", "in_range"]}
      />
      <WinnersCard
        title="Naming an MoE tuner's tile"
        aside="The engines' fused Triton kernel, cross-validated against their tuned files and near-best lists."
        sets={study.winners}
      />
      <SetsCard
        title="Predicting an MoE layer's time"
        aside="One time for each layer and batch. How far off is the prediction?"
        sets={ofKind("times", study)}
        measures={["median", "p90", "in_range"]}
      />
    </>
  );
}

export function AccuracyView(props: ViewProps): VNode {
  const own = props.state.timings !== "";
  return (
    <div class="stack accuracy">
      {own && <OwnTimings {...props} />}
      {STUDY ? (
        <Summary {...STUDY} />
      ) : (
        <Note tone="warn">This build's model has no cross-validated figures.</Note>
      )}
      {!own && <Invitation state={props.state} />}
      <SetsCard
        title="Choosing a config"
        aside="Many configs were timed on each problem. How near is the pick to the best of them?"
        sets={SWEEPS}
        measures={["top1", "top5", "worst", "median", "in_range"]}
      />
      <WinnersCard
        title="Naming a tuner's tile"
        aside="Block-scaled fp8 in Triton, cross-validated. Two tunings agree on a tile about half of the time."
        sets={STUDY?.winners ?? []}
      />
      <SetsCard
        title="Predicting a library's time"
        aside="One time for each problem, dense or quantised. How far off is the prediction?"
        sets={TIMES}
        measures={["median", "p90", "in_range"]}
      />
      {MOE_STUDY && <LayerFigures study={MOE_STUDY} />}
      <SetsCard
        title="Predicting attention's time"
        aside="One layer of a prefill or a decode, with its write to the KV cache. How far off is the prediction?"
        sets={ATTENTION}
        measures={["median", "p90", "in_range"]}
      />
    </div>
  );
}
