// The table of configs, and two of them side by side.
import type { MoeTiledRanking, RankedConfig, TiledRanking } from "@rooftile/wasm";
import type { VNode } from "preact";
import { Card } from "../../components/Card.tsx";
import { CommandLine } from "../../components/Code.tsx";
import { count, plural } from "../../components/format.ts";
import type { State } from "../../state/state.ts";
import { update } from "../../state/store.ts";
import { Comparison } from "./Comparison.tsx";
import { keyOf } from "./columns.tsx";
import { RankTable } from "./RankTable.tsx";

export const chosenOf = <Row extends RankedConfig>(rows: readonly [Row, ...Row[]], state: State): Row =>
  rows.find((row) => keyOf(row) === state.chosen) ?? rows[0];

interface Props {
  state: State;
  report: TiledRanking | MoeTiledRanking;
  rows: readonly RankedConfig[];
  chosen: RankedConfig;
  stale: boolean;
}

export function Ranking({ state, report, rows, chosen, stale }: Props): VNode {
  const { configs, candidates_scored, candidates_dropped, command } = report;
  const others = rows.filter((row) => row !== chosen);
  const compared = others.find((row) => keyOf(row) === state.compared) ?? others[0];
  // A `why` speaks of the best, so that of the slower row explains the most.
  const slower = compared && compared.rank > chosen.rank ? compared : chosen;
  const dropped = candidates_dropped > 0 ? ` ${count(candidates_dropped)} more would not launch.` : "";
  return (
    <>
      <Card
        title="Ranking"
        aside={`${count(rows.length)} of ${plural(candidates_scored, "candidate")}.${dropped}`}
      >
        <RankTable rows={rows} chosen={chosen} compared={compared} sort={state.sort} />
        {configs.some(({ rank }) => rank > configs.length) && (
          <p class="small">
            The list skips similar configs, which share the model's errors.{" "}
            <button type="button" class="plain link" onClick={() => update({ portfolio: "false" })}>
              List the fastest
            </button>
          </p>
        )}
        <CommandLine text={command} stale={stale} />
      </Card>
      {compared && (
        <Card title="Side by side" aside={`#${count(slower.rank)}: ${slower.why}`}>
          <Comparison rows={[chosen, compared]} />
        </Card>
      )}
    </>
  );
}
