import type { VNode } from "preact";
import { percent } from "./format.ts";
import type { Colour } from "./Swatch.tsx";
import { colourOf } from "./Swatch.tsx";

interface Props {
  level: number; // From 0 to 1, as is
  mark?: number; // a level to hold it against.
  colour: Colour;
}

// A share as a bar. Its figure belongs beside it.
export function Gauge({ level, mark, colour }: Props): VNode {
  return (
    <div class="gauge">
      {level > 0 && (
        <div class="level" style={{ width: percent(Math.min(level, 1), 1), background: colourOf(colour) }} />
      )}
      {mark !== undefined && <div class="mark" style={{ left: percent(mark, 1) }} />}
    </div>
  );
}
