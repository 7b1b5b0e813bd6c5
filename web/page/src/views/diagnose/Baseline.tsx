// Two runs, kernel by kernel.
import type { BaselineComparison, KernelChange, KernelSide } from "@rooftile/wasm";
import type { ComponentChildren, VNode } from "preact";
import { Card } from "../../components/Card.tsx";
import { count, time } from "../../components/format.ts";
import { Badge, type Tone } from "../../components/Note.tsx";
import type { Column } from "../../components/Table.tsx";
import { Table } from "../../components/Table.tsx";
import { VerdictName } from "./verdicts.tsx";

const MOST_ROWS = 20;
const TONES: Partial<Record<KernelChange["change"], Tone>> = { faster: "good", slower: "warn" };

const each = (side: KernelSide | null): string => (side?.mean_us ? time(side.mean_us) : "");

function verdicts({ before, after }: KernelChange): VNode {
  return (
    <>
      {before && <VerdictName verdict={before.verdict} />}
      {after && after.verdict !== before?.verdict && (
        <>
          {before && " to "}
          <VerdictName verdict={after.verdict} />
        </>
      )}
    </>
  );
}

function change(kernel: KernelChange): ComponentChildren {
  const tone = TONES[kernel.change];
  return tone ? <Badge tone={tone}>{kernel.change_text}</Badge> : kernel.change_text;
}

function calls({ before, after }: KernelChange): string {
  return [...new Set([before, after].flatMap((side) => (side ? count(side.calls) : [])))].join(" to ");
}

const COLUMNS: Column<KernelChange>[] = [
  {
    heading: "Kernel",
    namesRow: true,
    cell: ({ name, short_name }) => (
      <span class="kernel-name" title={name}>
        {short_name}
      </span>
    ),
  },
  { heading: "Change", cell: change },
  { heading: "Verdict", cell: verdicts },
  { heading: "Calls", numeric: true, cell: calls },
  { heading: "Each, before", numeric: true, cell: ({ before }) => each(before) },
  { heading: "Each, now", numeric: true, cell: ({ after }) => each(after) },
  {
    heading: "In all",
    numeric: true,
    cell: ({ change_us }) => change_us !== 0 && `${change_us < 0 ? "−" : "+"}${time(Math.abs(change_us))}`,
  },
];

export function Baseline({ baseline, tools }: { baseline: BaselineComparison; tools: VNode | false }): VNode {
  const rest = baseline.kernels.length - MOST_ROWS;
  return (
    <Card title="Against the baseline" aside={rest > 0 && `The ${MOST_ROWS} largest changes`} tools={tools}>
      <p>{baseline.answer}</p>
      <Table label="Changes" class="kernels" columns={COLUMNS} rows={baseline.kernels.slice(0, MOST_ROWS)} />
    </Card>
  );
}
