import "./devices.css";
import type { VNode } from "preact";
import { AnswerStatus } from "../../components/AnswerCard.tsx";
import { givenOf } from "../../components/FieldGroup.tsx";
import { OVERRIDES } from "../../components/fields.ts";
import { Note } from "../../components/Note.tsx";
import { quickLane } from "../../engine/lane.ts";
import { isAboutDevice, settingsOf } from "../../engine/settings.ts";
import { useAnswer } from "../../engine/useAnswer.ts";
import type { ViewProps } from "../../shell/views.ts";
import type { State } from "../../state/state.ts";
import { NO_OVERRIDES } from "../../state/state.ts";
import { update } from "../../state/store.ts";
import { Bound } from "./Bound.tsx";
import { Curves } from "./Curves.tsx";
import { Figures } from "./Figures.tsx";
import { Gaps } from "./Gaps.tsx";
import { Measure } from "./Measure.tsx";
import { Peaks } from "./Peaks.tsx";
import { Summary } from "./Summary.tsx";
import { Versus } from "./Versus.tsx";

// They are set in other views, and must not act here unseen.
function Overrides({ state }: { state: State }): VNode | null {
  const set = givenOf(OVERRIDES, state);
  if (set.length === 0) return null;
  return (
    <Note tone="warn">
      Overrides change this device: {set.map(({ key, label }) => `${label} = ${state[key]}`).join("; ")}.{" "}
      <button type="button" class="plain link" onClick={() => update(NO_OVERRIDES)}>
        Clear them
      </button>
    </Note>
  );
}

export function DevicesView({ state, device, catalogue }: ViewProps): VNode {
  const { good, error, busy } = useAnswer(
    quickLane,
    { ...settingsOf(state, OVERRIDES), command: "profile" },
    state,
  );
  const report = error ? undefined : good?.report;
  const measured = !!report?.profile.measurements.length;
  const rated = report?.peaks.some(({ share }) => share !== null);
  return (
    <div class="stack devices" aria-busy={busy}>
      <Overrides state={state} />
      {error && !isAboutDevice(error) && <Note tone="bad">{error.message}</Note>}
      {!error && <AnswerStatus answered={!!good} />}
      {report && <Summary report={report} />}
      {report && measured && (
        <>
          <Curves report={report} />
          <div class={rated ? "findings rated" : "findings"}>
            <Peaks report={report} />
            <Gaps report={report} />
          </div>
        </>
      )}
      {(good || error) && !measured && <Measure state={state} />}
      {report && (
        <>
          <Versus state={state} report={report} device={device} catalogue={catalogue} />
          <Bound state={state} />
          {measured && <Measure state={state} />}
          <Figures report={report} />
        </>
      )}
    </div>
  );
}
