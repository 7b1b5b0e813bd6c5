// A time split by the kind of work, which has one colour in every view.
import type { VNode } from "preact";
import { percent, time } from "./format.ts";
import { type Colour, colourOf, Swatch } from "./Swatch.tsx";

interface KindPart {
  kind: Colour;
  name: string;
  us: number;
  share: number;
}

const shareText = (share: number): string => percent(share, share < 0.01 ? 1 : 0);

// `fullUs` is the time that takes the whole width.
export function KindBar({ parts, fullUs }: { parts: readonly KindPart[]; fullUs: number }): VNode {
  const titles = parts.map(({ name, us }) => `${name} ${time(us)}`);
  return (
    <>
      <div class="kind-bar" role="img" aria-label={`Time by kind of work: ${titles.join(", ")}.`}>
        {parts.map(({ kind, us }, index) => (
          <span
            key={kind}
            title={titles[index]}
            style={{ width: percent(us / fullUs, 3), background: colourOf(kind) }}
          />
        ))}
      </div>
      <p class="row legend">
        {parts.map(({ kind, name, share }) => (
          <span key={kind}>
            <Swatch colour={kind} />
            {name} {shareText(share)}
          </span>
        ))}
      </p>
    </>
  );
}
