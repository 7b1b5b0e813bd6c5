// The files, and how to read and plan them.
import type { CoreError, WorkloadReport } from "@rooftile/wasm";
import type { VNode } from "preact";
import { Card } from "../../components/Card.tsx";
import { DeviceMenu } from "../../components/DeviceMenu.tsx";
import { Fault, Field, faultOf } from "../../components/Field.tsx";
import { FieldGroup, FoldedFields, givenOf } from "../../components/FieldGroup.tsx";
import { OVERRIDES } from "../../components/fields.ts";
import { filesText } from "../../components/format.ts";
import type { ViewProps } from "../../shell/views.ts";
import { update } from "../../state/store.ts";
import {
  batchFields,
  COMPARE,
  COMPARE_FAMILY,
  dtype,
  EP,
  EXPERTS,
  family,
  KV_DTYPE,
  MODEL_FIELDS,
  RARE,
  TOKENS,
  UNFUSED,
} from "./fields.ts";
import type { Input } from "./inputs.ts";
import { NO_WORKLOAD } from "./view.ts";

interface Props extends ViewProps {
  input: Input;
  report: WorkloadReport | undefined;
  error: CoreError | undefined;
}

function SecondDevice({ state, catalogue, report, error }: Omit<Props, "device" | "input">): VNode {
  return (
    <div class="field">
      <label for={COMPARE.key}>{COMPARE.label}</label>
      <DeviceMenu
        id={COMPARE.key}
        catalogue={catalogue}
        device={state.workload_compare}
        profile={state.workload_compare_profile}
        name={report?.comparison?.device.name}
        none="No other GPU"
        onChoose={({ device, profile }) =>
          update({ workload_compare: device, workload_compare_profile: profile, workload_compare_family: "" })
        }
      />
      <Fault id="workload_compare-fault" message={faultOf(error, [COMPARE])} />
    </div>
  );
}

export function Options({ state, device, catalogue, input, report, error }: Props): VNode {
  const steps = report?.steps ?? [];
  const isModel = steps.length > 0 || givenOf(MODEL_FIELDS, state).length > 0;
  const hasExperts =
    givenOf([EP, ...EXPERTS], state).length > 0 || steps.some(({ ops }) => ops.some((op) => op.moe));
  const kernel = [family(device), dtype(device)];
  const decode = steps.find(({ phase }) => phase === "decode");
  const usual = isModel ? [...batchFields(decode), ...(hasExperts ? [EP] : [])] : kernel;
  const ofModel = [...kernel, KV_DTYPE, TOKENS, ...(hasExperts ? EXPERTS : []), UNFUSED];
  const rare = [...(isModel ? ofModel : []), ...RARE, ...OVERRIDES];
  const close = (
    <button type="button" class="button compact" onClick={() => update(NO_WORKLOAD)}>
      Start over
    </button>
  );
  return (
    <Card title="Workload" aside={input.title ?? filesText(input.files)} tools={close}>
      <div class={isModel ? "serving" : undefined}>
        <FieldGroup specs={usual} state={state} error={error}>
          <SecondDevice state={state} catalogue={catalogue} report={report} error={error} />
          {(state.workload_compare || state.workload_compare_profile) && (
            <Field spec={COMPARE_FAMILY} state={state} error={error} />
          )}
        </FieldGroup>
      </div>
      <FoldedFields title="More options" specs={rare} state={state} error={error} />
    </Card>
  );
}
