import type { DiagnosedKernel, Limiter, StepOp } from "@rooftile/wasm";
import type { VNode } from "preact";
import { TERMS } from "./terms.ts";

// The names of theme.css.
export type Colour = Limiter | DiagnosedKernel["kind"] | StepOp["kind"] | "neutral" | "accent" | "ink";

export const colourOf = (name: Colour): string => `var(--${name})`;

export function LimiterName({ limiter }: { limiter: Limiter }): VNode {
  return (
    <span data-term={limiter}>
      <Swatch colour={limiter} />
      {TERMS[limiter][0]}
    </span>
  );
}

export function Swatch({ colour, shape = "" }: { colour: Colour; shape?: string }): VNode {
  return <span class={`swatch ${shape}`} style={{ "--colour": colourOf(colour) }} />;
}
