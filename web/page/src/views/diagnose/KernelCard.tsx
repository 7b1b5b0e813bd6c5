// One kernel: its evidence, its tile's place in the ranking, and what to try.
import type { DiagnosedKernel, DiagnosisReport, Problem, TileRanking } from "@rooftile/wasm";
import type { VNode } from "preact";
import { Card } from "../../components/Card.tsx";
import { Code } from "../../components/Code.tsx";
import { Fold } from "../../components/Fold.tsx";
import { Note } from "../../components/Note.tsx";
import { openRanking } from "../../state/ranking.ts";
import type { State } from "../../state/state.ts";
import { deviceChanges } from "./request.ts";
import { VerdictName } from "./verdicts.tsx";

const RECIPES_TIER = 6;

// The part of the view that is about the chosen kernel.
export const DETAIL_ID = "kernel-detail";

export const tierAddress = (path: string): string => path.replace(/\.md$/, ".html");

// A command stands between backticks.
function Step({ text }: { text: string }): VNode {
  return (
    <li>
      {text
        .split("`")
        .map((part, index) => (index % 2 ? <Code key={index} name="Command to run" text={part} /> : part))}
    </li>
  );
}

export function Advice({
  title,
  steps,
  kind,
}: {
  title: string;
  steps: readonly string[];
  kind: string;
}): VNode | null {
  if (steps.length === 0) return null;
  return (
    <div class={`advice ${kind}`}>
      <h3>{title}</h3>
      <ul>
        {steps.map((text) => (
          <Step key={text} text={text} />
        ))}
      </ul>
    </div>
  );
}

interface Props {
  state: State;
  report: DiagnosisReport;
  kernel: DiagnosedKernel;
}

function Tile({ state, report, kernel }: Props): VNode | null {
  if (!kernel.tile) return null;
  const { note, ranking } = kernel.tile;
  // The steps below have its advice.
  const finding = [...kernel.prefer_first, ...kernel.consider].reduce(
    (text, step) => text.replace(step, ""),
    note,
  );
  const device = deviceChanges(state, report.gpus[kernel.gpu]);
  const opener = (label: string, problem: Problem, tiles: TileRanking): VNode => (
    <button
      type="button"
      class="button compact"
      onClick={() => openRanking(problem, { ...device, family: tiles.family, config: tiles.why_not })}
    >
      {label}
    </button>
  );
  return (
    <Note tone="info">
      <p>{finding}</p>
      {ranking && (
        <p class="row openers">
          {opener("Open in the ranking", ranking.problem, ranking)}
          {ranking.padded && opener("Rank the padded shape", ranking.padded.problem, ranking)}
        </p>
      )}
    </Note>
  );
}

function Reading({ report, kernel }: Omit<Props, "state">): VNode | null {
  const tiers = [...kernel.tiers, ...(kernel.has_recipe ? [RECIPES_TIER] : [])];
  if (tiers.length === 0) return null;
  return (
    <nav class="row reading" aria-label="Read next">
      <strong>Read next</strong>
      {tiers
        .flatMap((wanted) => report.tier_pages.filter(({ tier }) => tier === wanted))
        .map(({ tier, title, path }) => (
          <a key={tier} class="link" href={tierAddress(path)} target="_blank" rel="noreferrer">
            Tier {tier}: {title}
          </a>
        ))}
    </nav>
  );
}

export function KernelCard(props: Props): VNode {
  const { report, kernel } = props;
  const launch = [
    kernel.grid && `Grid ${kernel.grid.join(" × ")}`,
    kernel.block && `block ${kernel.block.join(" × ")}`,
  ];
  return (
    <Card title="What to try">
      <div class="kernel-title">
        {kernel.name && <h3 class="kernel-name">{kernel.short_name}</h3>}
        <p>
          <VerdictName verdict={kernel.verdict} /> <span class="muted">· {kernel.limiter_text}</span>
        </p>
      </div>
      <p>
        {kernel.evidence} {kernel.gain_text}
      </p>
      <Tile {...props} />
      <Advice title="Prefer First" steps={kernel.prefer_first} kind="first" />
      <Advice title="Consider" steps={kernel.consider} kind="second" />
      <Advice title="Deprioritize" steps={kernel.deprioritize} kind="last" />
      <Reading report={report} kernel={kernel} />
      {kernel.name && (
        <Fold title="Full name and geometry">
          <Code name={launch.filter(Boolean).join(", ") || "Name"} text={kernel.name} />
        </Fold>
      )}
    </Card>
  );
}
