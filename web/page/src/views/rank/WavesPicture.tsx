// The GPU once for each wave, a square an SM, filled as far as the SM has blocks.
import type { Waves } from "@rooftile/wasm";
import type { VNode } from "preact";
import { Fact } from "../../components/Facts.tsx";
import { count, percent, plural } from "../../components/format.ts";
import { Swatch } from "../../components/Swatch.tsx";
import { Term } from "../../components/Term.tsx";

const PITCH = 10;
const SIDE = 8;
// Above any real GPU. It keeps an absurd override from freezing the tab.
const MAX_DRAWN_SMS = 2048;

interface Panel {
  title: string;
  blocks: number;
}

// All waves but the last are full, so one picture stands for them.
function panels(waves: Waves): Panel[] {
  const slots = waves.usable_sms * waves.blocks_per_sm;
  const full = waves.count - 1;
  const last = { title: `Wave ${count(waves.count)}`, blocks: waves.blocks - full * slots };
  if (full < 1) return [last];
  return [{ title: full === 1 ? "Wave 1" : `Waves 1 to ${count(full)}`, blocks: slots }, last];
}

function Grid({
  waves,
  sms,
  blocks,
  aspect,
}: {
  waves: Waves;
  sms: number;
  blocks: number;
  aspect: number;
}): VNode {
  const drawn = Math.min(sms, MAX_DRAWN_SMS);
  const columns = Math.ceil(Math.sqrt(drawn * aspect));
  const paths = { busy: "", idle: "", stranded: "" };
  for (let sm = 0; sm < drawn; sm++) {
    const x = (sm % columns) * PITCH + 1;
    const y = Math.floor(sm / columns) * PITCH + 1;
    // Blocks are dealt out in turn, so the first SMs get the remainder.
    const held = Math.floor(blocks / waves.usable_sms) + (sm < blocks % waves.usable_sms ? 1 : 0);
    const height = (SIDE * held) / waves.blocks_per_sm;
    if (sm >= waves.usable_sms) {
      paths.stranded += `M${x + 1} ${y + 1}l${SIDE - 2} ${SIDE - 2}m0 ${2 - SIDE}l${2 - SIDE} ${SIDE - 2}`;
      continue;
    }
    if (held > 0) paths.busy += `M${x} ${y + SIDE}v${-height}h${SIDE}v${height}z`;
    if (held < waves.blocks_per_sm)
      paths.idle += `M${x + 0.5} ${y + 0.5}h${SIDE - 1}v${SIDE - 1}h${1 - SIDE}z`;
  }
  return (
    <svg
      viewBox={`0 0 ${columns * PITCH} ${Math.ceil(drawn / columns) * PITCH}`}
      preserveAspectRatio="xMinYMid"
      aria-hidden="true"
    >
      <path class="idle" d={paths.idle} />
      <path class="busy" d={paths.busy} />
      <path class="stranded" d={paths.stranded} />
    </svg>
  );
}

export function WavesPicture({ waves, sms }: { waves: Waves; sms: number }): VNode {
  const shown = panels(waves);
  const slots = waves.usable_sms * waves.blocks_per_sm;
  return (
    <>
      <p class="small">
        {plural(waves.blocks, "block")} in {plural(waves.count, "wave")}, {waves.blocks_per_sm} on each of{" "}
        {count(waves.usable_sms)} <Term id="sm">SMs</Term>
      </p>
      <div class="waves">
        {shown.map(({ title, blocks }) => (
          <figure key={title}>
            <Grid waves={waves} sms={sms} blocks={blocks} aspect={shown.length === 1 ? 2 : 0.9} />
            <figcaption class="small">
              <strong>{title}</strong> {blocks === slots ? "full" : `${count(blocks)} of ${count(slots)}`}
            </figcaption>
          </figure>
        ))}
      </div>
      <p class="row legend">
        <span>
          <Swatch colour="neutral" />
          Busy
        </span>
        <span>
          <Swatch colour="waves" shape="hollow" />
          Idle
        </span>
        {waves.usable_sms < sms && <span>× {count(sms - waves.usable_sms)} stranded by clusters</span>}
      </p>
      <dl class="facts">
        <Fact term="filled">{percent(waves.filled_fraction)}</Fact>
        <Fact term="useful">{percent(waves.useful_fraction)}</Fact>
        <Fact term="tile" label="Tiles">
          {count(waves.tiles_m)} × {count(waves.tiles_n)}
        </Fact>
      </dl>
    </>
  );
}
