import "./bands.css";
import type { BandsReport } from "@rooftile/wasm";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { AnswerCard, AnswerStatus } from "../../components/AnswerCard.tsx";
import { CommandLine } from "../../components/Code.tsx";
import { Fact } from "../../components/Facts.tsx";
import { faultOf } from "../../components/Field.tsx";
import { plural } from "../../components/format.ts";
import { Notes } from "../../components/Note.tsx";
import { quickLane, slowLane } from "../../engine/lane.ts";
import { blamedAfter } from "../../engine/settings.ts";
import { useAnswer } from "../../engine/useAnswer.ts";
import type { ViewProps } from "../../shell/views.ts";
import { LayerDetail } from "./LayerDetail.tsx";
import { LayerTable } from "./LayerTable.tsx";
import { FIELDS, NetworkForm } from "./NetworkForm.tsx";
import { NetworkPicture } from "./NetworkPicture.tsx";
import { PREFIX, parseNetwork, presetOf, requestOf } from "./network.ts";
import { duration, PARTS } from "./parts.tsx";

function Answer({ report }: { report: BandsReport }): VNode {
  const { layers, batch, device, unsplit_ns, reference_plan_ns, gather_ns } = report;
  const isDefault = Object.values(report.prices).every(({ origin }) => origin === "default");
  const question = [
    plural(layers.length, "layer"),
    `${plural(batch, "image")} of ${layers[0].input.join("x")}`,
    `${report.model} planner`,
    device ? `prices of ${device.name}` : isDefault ? "default prices" : "your prices",
  ];
  return (
    <AnswerCard question={question} answer={report.answer}>
      <dl class="facts">
        {PARTS.map(({ key, term }) => (
          <Fact key={key} term={term}>
            {duration(report[key])}
          </Fact>
        ))}
        {gather_ns > 0 && <Fact term="gather">{duration(gather_ns)}</Fact>}
        {unsplit_ns !== null && <Fact term="unsplit">{duration(unsplit_ns)}</Fact>}
        {reference_plan_ns !== null && <Fact term="reference_plan">{duration(reference_plan_ns)}</Fact>}
      </dl>
      {isDefault && (
        <p class="small">
          These prices are not your CPU's. To measure it, run{" "}
          <code>rooftile probe --backend cpu -o cpu.json</code> and drop the file here.
        </p>
      )}
      <Notes tone="warn" texts={report.warnings} />
    </AnswerCard>
  );
}

export function BandsView({ state }: ViewProps): VNode {
  // Only a CPU's profile has prices, and the header may hold a GPU for the other views.
  const profile = useAnswer(
    quickLane,
    state.profile ? { command: "profile", device: state.profile } : undefined,
  );
  const isCpu = !profile.error && profile.good?.report.kind === "cpu";
  const answer = useAnswer(slowLane, profile.busy ? undefined : requestOf(state, isCpu));
  const report = answer.good?.report;
  const error = blamedAfter(PREFIX, answer.error);

  const own = useMemo(() => parseNetwork(state.bands_network), [state.bands_network]);
  // The last answer may be of another preset, whose layers an edit must not start from.
  const isOfPreset = answer.good?.request.preset === presetOf(state);
  const network = state.bands_network ? own : isOfPreset ? report?.network : undefined;
  return (
    <div class="beside-form bands">
      <NetworkForm state={state} error={error} network={network} report={report} />
      <div class="stack" aria-busy={answer.busy}>
        <AnswerStatus fault={error?.message} marked={!!faultOf(error, FIELDS)} answered={!!report} />
        {report && (
          <div class={error ? "stack stale" : "stack"}>
            <Answer report={report} />
            <NetworkPicture report={report} chosen={Number(state.bands_layer)} />
            <LayerDetail report={report} />
          </div>
        )}
        <LayerTable
          state={state}
          network={network}
          report={error ? undefined : report}
          error={answer.error}
        />
        {report && <CommandLine text={report.command} stale={!!error} />}
      </div>
    </div>
  );
}
