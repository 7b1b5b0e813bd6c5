// The worklist of a model: each step's operations by their share of it, and what to try.
import type { StepOp, WorkloadReport, WorkloadStep } from "@rooftile/wasm";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Card } from "../../components/Card.tsx";
import { Asterisk } from "../../components/Evidence.tsx";
import { count, percent, plural, time } from "../../components/format.ts";
import { Notes } from "../../components/Note.tsx";
import { LimiterName, Swatch } from "../../components/Swatch.tsx";
import { Table } from "../../components/Table.tsx";
import { TERMS } from "../../components/terms.ts";
import { openRequest } from "../../state/ranking.ts";
import { EachStep } from "./Steps.tsx";

const USUAL_OPS = 8;

// Several kinds of block may run the same operation. Those with no time come first, so that none is missed.
function rowsOf(ops: readonly StepOp[]): StepOp[] {
  const rows = new Map<string, StepOp>();
  for (const op of ops) {
    const key = JSON.stringify([op.name, op.shape, op.predicted_us]);
    const like = rows.get(key);
    rows.set(key, like ? { ...like, count: like.count + op.count, share: like.share + op.share } : op);
  }
  const weight = (op: StepOp): number => (op.reason === null ? op.share : 2);
  return [...rows.values()].toSorted((a, b) => weight(b) - weight(a));
}

function OpName({ op }: { op: StepOp }): VNode {
  const { name, kind, rank, shape, config, reason } = op;
  return (
    <>
      <span data-term={kind}>
        <Swatch colour={kind} />
        <span class="unseen">{TERMS[kind][0]}: </span>
      </span>
      {rank ? (
        <button type="button" class="plain link" onClick={() => openRequest(rank.request)}>
          {name}
        </button>
      ) : (
        name
      )}
      <div class="small">{[shape, config, reason].filter(Boolean).join(" · ")}</div>
    </>
  );
}

function StepOperations({ step }: { step: WorkloadStep }): VNode {
  const [all, setAll] = useState(false);
  const rows = rowsOf(step.ops);
  return (
    <>
      <Notes tone="info" texts={step.advice} />
      <Table
        label={`Operations of the ${step.name}`}
        class="operations"
        rows={all ? rows : rows.slice(0, USUAL_OPS)}
        columns={[
          { term: "operation", namesRow: true, class: "wraps", cell: (op) => <OpName op={op} /> },
          {
            term: "step_share",
            numeric: true,
            cell: (op) => (op.reason === null ? <strong>{percent(op.share, 1)}</strong> : "Left out"),
          },
          {
            term: "predicted",
            numeric: true,
            cell: ({ predicted_us, rests_on }) =>
              predicted_us !== null && (
                <>
                  {time(predicted_us)}
                  {rests_on && <Asterisk evidence={rests_on} />}
                </>
              ),
          },
          { term: "step_calls", numeric: true, cell: (op) => count(op.count) },
          { term: "limiter", cell: ({ limiter }) => limiter && <LimiterName limiter={limiter} /> },
        ]}
      />
      {rows.length > USUAL_OPS && (
        <p>
          <button type="button" class="button compact" onClick={() => setAll(!all)}>
            {all ? "Show fewer operations" : `Show all ${plural(rows.length, "operation")}`}
          </button>
        </p>
      )}
    </>
  );
}

export function Operations({ report }: { report: WorkloadReport }): VNode {
  return (
    <Card
      title="What to tune"
      aside="Choose a GEMM or the experts to rank their configs. * marks a time that no timings cover."
    >
      <EachStep report={report}>{(step) => <StepOperations step={step} />}</EachStep>
    </Card>
  );
}
