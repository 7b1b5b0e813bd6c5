// A layer's configs, as an engine, its tuner or the user's own kernel takes them.
import type { Engine, MoeSettings } from "@rooftile/wasm";
import type { VNode } from "preact";
import { Card } from "../../components/Card.tsx";
import { CommandLine } from "../../components/Code.tsx";
import { EngineFiles } from "../../components/EngineFiles.tsx";
import { ExportedFiles } from "../../components/ExportedFiles.tsx";
import { type FieldSpec, faultOf } from "../../components/Field.tsx";
import { FieldGroup } from "../../components/FieldGroup.tsx";
import { TUNER_TARGETS } from "../../components/fields.ts";
import { SmallPrint } from "../../components/Note.tsx";
import { slowLane } from "../../engine/lane.ts";
import { useAnswer } from "../../engine/useAnswer.ts";
import type { State } from "../../state/state.ts";
import { CoverTable, HOW_MANY, LOSS, NAMES } from "./Export.tsx";

const TARGET: FieldSpec = {
  key: "target",
  label: "Target",
  input: [
    ["vllm", "vLLM: the tuned MoE file"],
    ["sglang", "SGLang: the tuned MoE file"],
    ...TUNER_TARGETS,
    ["triton", "Triton: configs to autotune"],
    ["csv", "CSV"],
    ["json", "JSON"],
  ],
};

interface Props {
  state: State;
  settings: MoeSettings;
  engine: Engine;
  stale: boolean;
}

export function LayerExport({ state, settings, engine, stale }: Props): VNode {
  const target = state.target || engine;
  const isFile = target === "vllm" || target === "sglang";
  const isShortList = TUNER_TARGETS.some(([tuner]) => tuner === target);
  const isForEngine = isFile || isShortList;
  const listed = state.tokens.trim() !== "";
  const takesLoss = isFile || (listed && !isShortList);
  // The table's rows would cap a file's distinct configs, and so slow it unasked.
  const top = isFile ? "" : state.top;
  const fields: FieldSpec[] = [
    TARGET,
    {
      key: "tokens",
      label: "Batch sizes",
      placeholder: isForEngine ? "The engine's 18" : "Only yours",
      hint: "A list such as 1,16,64, or a range such as 1..4096, which doubles. An engine's file has its own 18 too.",
    },
    ...(isFile
      ? []
      : [{ ...HOW_MANY, placeholder: isShortList ? "8" : listed ? "As many as it takes" : "10" }]),
    ...(takesLoss ? [LOSS] : []),
    // Names that are set act on the table, so their field stays.
    ...(isForEngine && !state.names ? [] : [NAMES]),
  ];

  const answer = useAnswer(slowLane, {
    ...settings,
    command: "moe_export",
    target,
    several_files: true,
    top,
    names: isForEngine ? "" : state.names,
    tokens: listed || isForEngine ? state.tokens : settings.tokens,
    max_loss: takesLoss ? state.max_loss : "",
  });
  const report = answer.good?.report;
  // The ranking has passed, so an error about any of its fields is a clash with the target.
  const error =
    answer.error && !faultOf(answer.error, fields) ? { ...answer.error, field: TARGET.key } : answer.error;
  const outdated = stale || !!error || answer.busy;

  return (
    <Card title="Export" aside="Only configs that launch, and the same bytes every time.">
      <FieldGroup specs={fields} state={{ ...state, target }} error={error} width="wide" />
      {!report && !error && <p class="muted">Choosing configs…</p>}
      {report && (
        <div class={error ? "stack stale" : "stack"} aria-busy={answer.busy}>
          {report.cover && <CoverTable cover={report.cover} />}
          <ExportedFiles files={report.files} target={target} stale={outdated} />
          <EngineFiles exported={report} stale={outdated} />
          <SmallPrint texts={report.notes} />
          <CommandLine text={report.command} stale={stale || !!error} />
        </div>
      )}
    </Card>
  );
}
