// Several fields together: in the open, or folded away.
import type { CoreError } from "@rooftile/wasm";
import type { ComponentChildren, VNode } from "preact";
import type { State } from "../state/state.ts";
import { classes } from "./classes.ts";
import type { FieldSpec } from "./Field.tsx";
import { Field, faultOf } from "./Field.tsx";
import { Fold } from "./Fold.tsx";

interface Props {
  specs: readonly FieldSpec[];
  state: State;
  error?: CoreError;
  // How wide a field is: the whole width, enough for a long hint, or for a number. Otherwise two fit a phone.
  width?: "whole" | "wide" | "narrow";
  children?: ComponentChildren; // After the fields.
}

export const givenOf = (specs: readonly FieldSpec[], state: State): FieldSpec[] =>
  specs.filter(({ key }) => state[key] !== "");

export function FieldGroup({ specs, state, error, width, children }: Props): VNode {
  return (
    <div class={classes("fields", width)}>
      {specs.map((spec) => (
        <Field key={spec.key} spec={spec} state={state} error={error} />
      ))}
      {children}
    </div>
  );
}

export function FoldedFields({ title, ...group }: Props & { title: string }): VNode {
  const { specs, state, error } = group;
  return (
    <Fold title={title} inUse={givenOf(specs, state).length} fault={faultOf(error, specs)}>
      <FieldGroup {...group} />
    </Fold>
  );
}
