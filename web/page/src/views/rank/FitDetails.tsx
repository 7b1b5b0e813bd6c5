// Whether a config launches, with the arithmetic.
import type { ScoredConfig } from "@rooftile/wasm";
import type { VNode } from "preact";
import { Fact } from "../../components/Facts.tsx";
import { count, sentence } from "../../components/format.ts";
import { VerdictBadge } from "./columns.tsx";

export function FitDetails({ row }: { row: ScoredConfig }): VNode {
  return (
    <div class="fit">
      <p>
        <VerdictBadge verdict={row.fit} />
        <span>{sentence(row.fit_reason)}</span>
      </p>
      <dl class="facts">
        <Fact term="shared_bytes">
          {count(row.shared_bytes)} of {count(row.shared_limit_bytes)}
        </Fact>
        <Fact term="registers">
          {row.registers} of {row.register_limit}
        </Fact>
        <Fact term="warps" label="Threads">
          {count(row.threads)}
        </Fact>
        {row.tensor_memory_columns > 0 && (
          <Fact term="tensor_memory">{row.tensor_memory_columns} columns</Fact>
        )}
        <Fact term="spill_risk">{row.spill_risk}</Fact>
      </dl>
    </div>
  );
}
