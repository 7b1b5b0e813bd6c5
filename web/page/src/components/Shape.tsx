import type { CoreError } from "@rooftile/wasm";
import type { VNode } from "preact";
import { readShape, shapeText, splitShape } from "../state/shape.ts";
import type { State } from "../state/state.ts";
import { update } from "../state/store.ts";
import { AS_TYPED, Fault, type FieldSpec, faultOf } from "./Field.tsx";
import { SIZES } from "./fields.ts";
import { Note } from "./Note.tsx";

// Three sizes in one field: typed there, or pasted and as likely to be one.
function AmbiguousSize({ state }: { state: State }): VNode | null {
  const ambiguous = SIZES.find(({ key }) => readShape(state[key]));
  const sizes = ambiguous && readShape(state[ambiguous.key])?.sizes;
  if (!sizes) return null;
  return (
    <div role="status">
      <Note tone="warn">
        {state[ambiguous.key]} is taken as {ambiguous.label} alone.{" "}
        <button type="button" class="plain link" onClick={() => update(sizes)}>
          Make the shape {shapeText(sizes)}
        </button>
      </Note>
    </div>
  );
}

interface Props {
  state: State;
  error: CoreError | undefined;
}

interface RowProps extends Props {
  specs: readonly FieldSpec[];
  faultId: string;
  hintId: string;
  onPaste?(event: ClipboardEvent): void;
}

// The sizes share one line for their error, as a field this narrow has no room for a sentence.
export function SizeRow({ specs, state, error, faultId, hintId, onPaste }: RowProps): VNode {
  return (
    <>
      <div class="sizes">
        {specs.map(({ key, label, placeholder }) => (
          <div class="field" key={key}>
            <label for={key}>{label}</label>
            <input
              {...AS_TYPED}
              id={key}
              inputMode="numeric"
              placeholder={placeholder}
              value={state[key]}
              aria-invalid={error?.field === key ? true : undefined}
              aria-describedby={error?.field === key ? faultId : hintId}
              onInput={({ currentTarget }) => update({ [key]: currentTarget.value }, key)}
              onPaste={onPaste}
            />
          </div>
        ))}
      </div>
      <Fault id={faultId} message={faultOf(error, specs)} />
    </>
  );
}

function pasteShape(event: ClipboardEvent): void {
  const shape = splitShape(event.clipboardData?.getData("text") ?? "");
  if (!shape) return;
  event.preventDefault();
  update(shape);
}

export function Shape({ state, error }: Props): VNode {
  return (
    <fieldset class="field" aria-label="Shape">
      <SizeRow
        specs={SIZES}
        state={state}
        error={error}
        faultId="shape-fault"
        hintId="shape-hint"
        onPaste={pasteShape}
      />
      <AmbiguousSize state={state} />
      <p class="small" id="shape-hint">
        C[m,n] = A[m,k] B[k,n], row-major. Paste MxNxK to fill all three.
      </p>
    </fieldset>
  );
}
