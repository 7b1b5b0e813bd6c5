import type { ComponentChildren, VNode } from "preact";

// What is wider than a phone scrolls by itself, by keyboard too.
export function Scroller({ label, children }: { label: string; children: ComponentChildren }): VNode {
  return (
    // biome-ignore lint/a11y/useSemanticElements: it is no form, and too small a thing for a landmark.
    // biome-ignore lint/a11y/noNoninteractiveTabindex: only a focused region scrolls by keyboard.
    <div class="scroller" role="group" aria-label={label} tabIndex={0}>
      {children}
    </div>
  );
}
