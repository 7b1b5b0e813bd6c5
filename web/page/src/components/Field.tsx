// A labelled control for one key of the state, with its explanation and its error.
import type { CoreError } from "@rooftile/wasm";
import type { VNode } from "preact";
import type { Key, State } from "../state/state.ts";
import { update } from "../state/store.ts";
import { withCode } from "./Note.tsx";

export type Choice = readonly [value: string, label: string];

export interface FieldSpec {
  key: Key;
  label: string;
  hint?: string;
  placeholder?: string;
  // A list makes a menu, and "switch" a checkbox. Otherwise it is typed.
  input?: "numeric" | "decimal" | "switch" | readonly Choice[];
  startsOn?(state: State): boolean; // Whether a switch is on while its key is not given.
  id?: string; // For a second control of one key.
}

export const choices = (...values: string[]): Choice[] => values.map((value) => [value, value]);

export function Fault({ id, message }: { id: string; message: string | undefined }): VNode | null {
  return message ? (
    <p class="fault" id={id} role="alert">
      {withCode(message)}
    </p>
  ) : null;
}

export function faultOf(error: CoreError | undefined, fields: readonly { key: Key }[]): string | undefined {
  return fields.some(({ key }) => key === error?.field) ? error?.message : undefined;
}

interface Props {
  spec: FieldSpec;
  state: State;
  error?: CoreError;
  disabled?: boolean;
}

export function Field({ spec, state, error, disabled }: Props): VNode {
  const { key, label, hint, input } = spec;
  const id = spec.id ?? key;
  const value = state[key];
  const startsOn = spec.startsOn?.(state) ?? false;
  const fault = faultOf(error, [spec]);
  const common = {
    id,
    disabled,
    "aria-invalid": fault ? true : undefined,
    "aria-describedby": [fault && `${id}-fault`, hint && `${id}-hint`].filter(Boolean).join(" ") || undefined,
  };
  return (
    <div class="field">
      <label for={id}>
        {input === "switch" && (
          <input
            {...common}
            type="checkbox"
            checked={value === "" ? startsOn : value !== "false"}
            onChange={({ currentTarget: { checked } }) =>
              update({ [key]: checked === startsOn ? "" : String(checked) })
            }
          />
        )}
        {label}
      </label>
      {typeof input === "object" ? (
        <select
          {...common}
          class="control"
          value={value}
          onChange={({ currentTarget }) => update({ [key]: currentTarget.value })}
        >
          {/* A link may name a choice that is not ours. It is shown as it is, and the core refuses it. */}
          {[...input, ...(input.some(([known]) => known === value) ? [] : choices(value))].map(
            ([choice, text]) => (
              <option key={choice} value={choice}>
                {text}
              </option>
            ),
          )}
        </select>
      ) : (
        input !== "switch" && (
          <input
            {...common}
            {...AS_TYPED}
            inputMode={input}
            placeholder={spec.placeholder}
            value={value}
            onInput={({ currentTarget }) => update({ [key]: currentTarget.value }, key)}
          />
        )
      )}
      <Fault id={`${id}-fault`} message={fault} />
      {hint && (
        <p class="small" id={`${id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}

// For inputs that hold numbers and names, which a keyboard must not correct.
export const AS_TYPED = {
  type: "text",
  class: "control",
  autocomplete: "off",
  autocapitalize: "off",
  spellcheck: false,
} as const;
