import type { MoeLibraryEstimate, MoeRankedConfig, MoeRankReport, MoeSettings } from "@rooftile/wasm";
import type { VNode } from "preact";
import { AnswerCard } from "../../components/AnswerCard.tsx";
import { Card } from "../../components/Card.tsx";
import { CommandLine } from "../../components/Code.tsx";
import { ENGINE_NAMES, FAMILY_NAMES } from "../../components/fields.ts";
import { count, deviceText, operandTypes, plural, sentence, time } from "../../components/format.ts";
import { Note, Notes } from "../../components/Note.tsx";
import { TERMS } from "../../components/terms.ts";
import { slowLane } from "../../engine/lane.ts";
import { CopyReview } from "../../shell/CopyReview.tsx";
import type { State } from "../../state/state.ts";
import { type AnswerProps, actionsOf, copiesText, RangeAndBasis, scalesText } from "./Answer.tsx";
import { Breakdown, KernelTimes } from "./Breakdown.tsx";
import { Chosen } from "./Chosen.tsx";
import { ExpertLoad } from "./ExpertLoad.tsx";
import { LayerExport } from "./LayerExport.tsx";
import { LayerSweep } from "./LayerSweep.tsx";
import { chosenOf, Ranking } from "./Ranking.tsx";
import { useWhyNot, WhyNot, YourConfig } from "./WhyNot.tsx";

const PARTS = { layer: false, gemms: "GEMMs only", up: "up GEMM only", down: "down GEMM only" } as const;

function question({ layer, device, family }: MoeRankReport): (string | false)[] {
  return [
    plural(layer.tokens, "token"),
    `top ${layer.top_k} of ${plural(layer.experts, "expert")}`,
    `hidden ${count(layer.hidden)}, intermediate ${count(layer.intermediate)}`,
    layer.tp > 1 && `TP ${layer.tp}`,
    layer.ep > 1 && `EP ${layer.ep}`,
    !layer.gated && "no gate",
    operandTypes(layer),
    scalesText(layer),
    layer.routing !== "uniform" && layer.routing,
    PARTS[layer.part],
    copiesText(layer),
    family === "library" ? FAMILY_NAMES.library : `${ENGINE_NAMES[layer.engine]}'s Triton kernel`,
    deviceText(device),
  ];
}

function LayerAnswer({ report, review, children }: AnswerProps<MoeRankReport>): VNode {
  const { configs, default_rule, library_us, family } = report;
  const [best] = configs;
  return (
    <AnswerCard question={question(report)} answer={report.answer} actions={actionsOf(review, family)}>
      <RangeAndBasis row={best} />
      {default_rule && (
        <p>
          {default_rule.answer}{" "}
          {library_us !== null && `A tuned library would take about ${time(library_us)}.`}
        </p>
      )}
      {children}
      {best.needs && <Note tone="info">{sentence(best.needs)}</Note>}
      <Notes tone="warn" texts={report.warnings} />
    </AnswerCard>
  );
}

function Kernels({ row }: { row: MoeRankedConfig | MoeLibraryEstimate }): VNode | null {
  const { up, down } = row;
  if (!up || !down) return null;
  return (
    <Card title="The layer's kernels" aside={row.waves && `#${count(row.rank)} serves both GEMMs.`}>
      <KernelTimes row={row} />
      <Breakdown rows={[up, down]} names={[TERMS.up_gemm[0], TERMS.down_gemm[0]]} />
    </Card>
  );
}

interface Props {
  state: State;
  settings: MoeSettings; // Those that `report` answers.
  report: MoeRankReport;
  stale: boolean;
}

export function LayerResults({ state, settings, report, stale }: Props): VNode {
  const asked = useWhyNot("moe_why_not", state, report.family === "library" ? undefined : settings);
  const config = asked.good && !asked.error ? state.config : "";
  const review = (
    <CopyReview state={state} lane={slowLane} request={{ ...settings, command: "moe_review", config }} />
  );
  const { tokens } = report.layer;
  if (report.family === "library") {
    const [row] = report.configs;
    return (
      <>
        <LayerAnswer report={report} review={review} />
        <Chosen report={report} row={row} />
        <ExpertLoad report={report} />
        <Kernels row={row} />
        <LayerSweep state={state} settings={settings} tokens={tokens} />
        <CommandLine text={report.command} stale={stale} />
      </>
    );
  }

  const chosen = chosenOf(report.configs, state);
  return (
    <>
      <LayerAnswer report={report} review={review}>
        <YourConfig asked={asked} />
      </LayerAnswer>
      <Chosen report={report} row={chosen} />
      <ExpertLoad report={report} row={chosen} />
      <Kernels row={chosen} />
      <Ranking state={state} report={report} rows={report.configs} chosen={chosen} stale={stale} />
      <LayerSweep state={state} settings={settings} tokens={tokens} row={chosen} />
      <WhyNot state={state} asked={asked} best={report.configs[0]} />
      <LayerExport state={state} settings={settings} engine={report.layer.engine} stale={stale} />
    </>
  );
}
