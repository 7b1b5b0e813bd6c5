import type { Problem } from "@rooftile/wasm";
import type { VNode } from "preact";
import { rankShape, type Source, shapeText } from "./source.ts";

export function ShapeLink({ shape, source }: { shape: Problem & { label: string }; source: Source }): VNode {
  return (
    <span class="shape-link">
      <button type="button" class="plain link" onClick={() => rankShape(shape, source)}>
        {shapeText(shape)}
      </button>
      {shape.label && (
        <span class="small" title={shape.label}>
          {shape.label}
        </span>
      )}
    </span>
  );
}
