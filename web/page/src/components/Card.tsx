import type { ComponentChildren, VNode } from "preact";
import { useId } from "preact/hooks";

interface Props {
  title: string;
  aside?: ComponentChildren; // Beside the title.
  tools?: ComponentChildren; // At the far end of its line.
  children: ComponentChildren;
}

export function Card({ title, aside, tools, children }: Props): VNode {
  const id = useId();
  return (
    <section class="card stack" aria-labelledby={id}>
      <div class="row card-head">
        <h2 id={id}>{title}</h2>
        <div class="aside">{aside}</div>
        {tools}
      </div>
      {children}
    </section>
  );
}
