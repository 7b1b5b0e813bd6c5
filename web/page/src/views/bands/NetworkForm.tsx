import type { BandsReport, CoreError, Network, NetworkKey, PriceKey } from "@rooftile/wasm";
import type { VNode } from "preact";
import { Field, type FieldSpec } from "../../components/Field.tsx";
import { FoldedFields } from "../../components/FieldGroup.tsx";
import { orDefault } from "../../components/fields.ts";
import { brief } from "../../components/format.ts";
import type { State } from "../../state/state.ts";
import { update } from "../../state/store.ts";
import { PRESETS, presetOf, requestKey } from "./network.ts";
import { NEW_NETWORK } from "./view.ts";

const SHARING: FieldSpec[] = [
  { key: "bands_workers", label: "Workers", input: "numeric" },
  { key: "bands_batch", label: "Images", input: "numeric" },
];

const INPUT: FieldSpec[] = [
  { key: "bands_channels", label: "Channels", input: "numeric" },
  { key: "bands_height", label: "Height", input: "numeric" },
  { key: "bands_width", label: "Width", input: "numeric" },
];

const PLANNER: FieldSpec = {
  key: "bands_model",
  label: "Planner",
  input: orDefault("Default: the whole network", [["reference", "Reference: a layer at a time"]]),
};

const DEPTH: FieldSpec = {
  key: "bands_previous_depth",
  label: "Times halved",
  input: "numeric",
  hint: "If each image arrives in bands: 2 means four of them.",
};

const PRICES: FieldSpec[] = [
  { key: "bands_multiply_add_ns", label: "Multiply-add, ns", input: "decimal" },
  { key: "bands_byte_ns", label: "Byte copied, ns", input: "decimal" },
  { key: "bands_wake_ns", label: "Wake round, ns", input: "decimal" },
  { key: "bands_scalar_ns", label: "Operation of an activation, ns", input: "decimal" },
  { key: "bands_grain_ns", label: "The reference's grain, ns", input: "decimal" },
];

export const FIELDS = [...SHARING, ...INPUT, PLANNER, DEPTH, ...PRICES];

interface Props {
  state: State;
  error: CoreError | undefined;
  network: Network | undefined;
  report: BandsReport | undefined;
}

function PresetMenu({ state }: { state: State }): VNode {
  const preset = presetOf(state);
  return (
    <div class="field">
      <label for="bands_preset">Network</label>
      <select
        id="bands_preset"
        class="control"
        value={preset}
        onChange={({ currentTarget }) => update({ ...NEW_NETWORK, bands_preset: currentTarget.value })}
      >
        {!PRESETS.some(([id]) => id === preset) && <option value={preset}>{preset || "Your own"}</option>}
        {PRESETS.map(([id, name]) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </select>
      <p class="small">Edit its layers in the table, or drop or paste your own anywhere.</p>
    </div>
  );
}

export function NetworkForm({ state, error, network, report }: Props): VNode {
  const field = (spec: FieldSpec): VNode => <Field key={spec.key} spec={spec} state={state} error={error} />;
  // An empty field shows what holds in its place.
  const size = (spec: FieldSpec): FieldSpec => {
    const key = requestKey(spec.key) as NetworkKey;
    const settled = key === "workers" || key === "batch" ? report?.[key] : undefined;
    return { ...spec, placeholder: `${settled ?? network?.[key] ?? ""}` };
  };
  const price = (spec: FieldSpec): FieldSpec => {
    const found = report?.prices[requestKey(spec.key) as PriceKey];
    return { ...spec, placeholder: found && brief(found.value), hint: found?.source };
  };
  const folded = { state, error, width: "whole" } as const;
  return (
    <section class="card stack side-form" aria-label="Network and workers">
      <PresetMenu state={state} />
      <div class="sizes two">{SHARING.map(size).map(field)}</div>
      <div class="sizes">{INPUT.map(size).map(field)}</div>
      {field(PLANNER)}
      <div>
        <FoldedFields title="Prices" specs={PRICES.map(price)} {...folded} />
        <FoldedFields title="An input that is already split" specs={[size(DEPTH)]} {...folded} />
      </div>
    </section>
  );
}
