// Where the time goes: a bar of the whole run, the kernels in the order to work on them, and the gain.
import type { DiagnosedKernel, DiagnosisReport } from "@rooftile/wasm";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Card } from "../../components/Card.tsx";
import { classes } from "../../components/classes.ts";
import { count, percent, plural, time } from "../../components/format.ts";
import { colourOf, Swatch } from "../../components/Swatch.tsx";
import type { Column } from "../../components/Table.tsx";
import { Table } from "../../components/Table.tsx";
import { Term } from "../../components/Term.tsx";
import { update } from "../../state/store.ts";
import { times, VERDICT_COLOURS, VERDICTS, VerdictName } from "./verdicts.tsx";

const USUAL_ROWS = 8;
const LEAST_NUMBERED_SHARE = 0.03;

interface Props {
  report: DiagnosisReport;
  chosen: DiagnosedKernel;
}

function ShareBar({ report, chosen }: Props): VNode | null {
  const total = report.total_us;
  if (!total) return null;
  const present = VERDICTS.filter((verdict) => report.verdict_us[verdict] > 0);
  const split = present.map((verdict) => `${percent(report.verdict_us[verdict] / total)} ${verdict}`);
  return (
    <>
      <div class="share-bar" role="img" aria-label={`Kernel time: ${split.join(", ")}.`}>
        {report.kernels.map((kernel, index) => (
          <span
            key={index}
            class={kernel === chosen ? "chosen" : undefined}
            title={`${kernel.short_name}: ${percent(kernel.share ?? 0, 1)}`}
            style={{
              width: percent(kernel.share ?? 0, 3),
              "--colour": colourOf(VERDICT_COLOURS[kernel.verdict]),
            }}
          >
            {(kernel.share ?? 0) >= LEAST_NUMBERED_SHARE && index + 1}
          </span>
        ))}
      </div>
      <p class="row legend">
        {present.map((verdict) => (
          <span key={verdict}>
            <VerdictName verdict={verdict} /> {percent(report.verdict_us[verdict] / total)}
          </span>
        ))}
      </p>
    </>
  );
}

function columnsOf({ report, chosen }: Props): (Column<DiagnosedKernel> | false)[] {
  const timed = report.total_us !== null;
  const choice = (kernel: DiagnosedKernel, index: number): VNode => (
    <label title={kernel.name}>
      <input
        type="radio"
        name="diagnose_chosen"
        checked={kernel === chosen}
        onChange={() => update({ diagnose_chosen: `${index}` }, "diagnose_chosen")}
      />
      <span class="place">{index + 1}</span>
      <span class="kernel-name">{kernel.short_name}</span>
    </label>
  );
  return [
    { heading: "Kernel", namesRow: true, cell: choice },
    // The order rests on these two, so they must not scroll out of sight.
    report.kernels.some(({ saving_us }) => saving_us !== null) && {
      term: "saving",
      numeric: true,
      cell: ({ saving_us }) =>
        saving_us ? time(saving_us) : <span class="muted">{saving_us === null ? "unknown" : "none"}</span>,
    },
    timed && {
      term: "kernel_share",
      numeric: true,
      cell: ({ share }) => share !== null && percent(share, 1),
    },
    report.gpus.length > 1 && { heading: "GPU", cell: ({ gpu }) => report.gpus[gpu]?.label },
    report.kernels.some(({ operation }) => operation) && {
      heading: "Operation",
      cell: ({ operation }) => operation?.name,
    },
    {
      heading: "Kind",
      cell: ({ kind }) => (
        <span class="verdict">
          <Swatch colour={kind} />
          {kind}
        </span>
      ),
    },
    { term: "verdict", cell: ({ verdict }) => <VerdictName verdict={verdict} /> },
    {
      term: "limiter",
      cell: ({ limiter, limiter_text }) => (
        <span class={classes(limiter === "unknown" && "muted")}>{limiter_text}</span>
      ),
    },
    { heading: "Calls", numeric: true, cell: ({ calls }) => count(calls) },
    timed && { heading: "Time", numeric: true, cell: ({ total_us }) => total_us !== null && time(total_us) },
  ];
}

function Plan({ plan }: Pick<DiagnosisReport, "plan">): VNode | null {
  const known = plan.flatMap(({ speedup, ...step }) => (speedup === null ? [] : [{ speedup, ...step }]));
  if (known.length === 0) return null;
  return (
    <div class="row plan">
      <p class="small">
        The whole run's gain by <Term id="amdahl" />, with all headroom used (or at twice the speed):
      </p>
      <dl class="facts">
        {known.map(({ kernels, speedup, speedup_if_doubled }) => (
          <div key={kernels}>
            <dt>{kernels === 1 ? "The first" : `The first ${kernels}`}</dt>
            <dd>
              {times(speedup)} <span class="muted">({times(speedup_if_doubled)})</span>
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

export function TimeShare({ report, chosen }: Props): VNode {
  const [all, setAll] = useState(false);
  const { kernels, kernel_count } = report;
  const shown = all ? kernels.length : Math.max(USUAL_ROWS, kernels.indexOf(chosen) + 1);
  const part = kernels.length < kernel_count ? `The first ${kernels.length} of ` : "";
  return (
    <Card
      title="Where the time goes"
      aside={`${part}${plural(kernel_count, "kernel")}, by the most that each could save`}
    >
      <ShareBar report={report} chosen={chosen} />
      <Table
        label="Kernels"
        class="kernels"
        columns={columnsOf({ report, chosen })}
        rows={kernels.slice(0, shown)}
        isChosen={(kernel) => kernel === chosen}
      />
      {kernels.length > USUAL_ROWS && (
        <p>
          <button type="button" class="button compact" onClick={() => setAll(!all)}>
            {all ? "Show fewer" : `Show all ${kernels.length}`}
          </button>
        </p>
      )}
      <Plan plan={report.plan} />
    </Card>
  );
}
