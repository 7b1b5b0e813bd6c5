import type { RankReport, Settings } from "@rooftile/wasm";
import type { VNode } from "preact";
import { CommandLine } from "../../components/Code.tsx";
import { slowLane } from "../../engine/lane.ts";
import { CopyReview } from "../../shell/CopyReview.tsx";
import type { State } from "../../state/state.ts";
import { Answer } from "./Answer.tsx";
import { Chosen } from "./Chosen.tsx";
import { Export } from "./Export.tsx";
import { chosenOf, Ranking } from "./Ranking.tsx";
import { Sweep } from "./Sweep.tsx";
import { useWhyNot, WhyNot, YourConfig } from "./WhyNot.tsx";

interface Props {
  state: State;
  settings: Settings; // Those that `report` answers, so that all the cards speak of one problem.
  report: RankReport;
  stale: boolean;
}

export function GemmResults({ state, settings, report, stale }: Props): VNode {
  const asked = useWhyNot("why_not", state, report.family === "library" ? undefined : settings);
  const config = asked.good && !asked.error ? state.config : "";
  const review = (
    <CopyReview state={state} lane={slowLane} request={{ ...settings, command: "review", config }} />
  );
  if (report.family === "library") {
    return (
      <>
        <Answer report={report} review={review} />
        <Chosen report={report} row={report.configs[0]} />
        <Sweep state={state} settings={settings} m={report.problem.m} />
        <CommandLine text={report.command} stale={stale} />
      </>
    );
  }

  const { configs, heuristic_pick, problem } = report;
  const [best] = configs;
  const unlisted = heuristic_pick && !configs.some((row) => row.is_heuristic_pick);
  const rows: typeof configs = unlisted ? [...configs, heuristic_pick.config] : configs;
  const chosen = chosenOf(rows, state);
  return (
    <>
      <Answer report={report} review={review}>
        <YourConfig asked={asked} />
      </Answer>
      <Chosen report={report} row={chosen} />
      <Ranking state={state} report={report} rows={rows} chosen={chosen} stale={stale} />
      <Sweep state={state} settings={settings} m={problem.m} row={chosen} />
      <WhyNot state={state} asked={asked} best={best} />
      <Export state={state} settings={settings} ranking={report} stale={stale} />
    </>
  );
}
